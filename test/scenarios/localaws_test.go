package scenarios

import (
	"testing"

	"github.com/steady/steady/test/internal/scenario"
)

// A check blames the stack if a resource of these types does not settle, so the local AWS must keep what they are given.
func TestCommonArgumentsOfEC2SettleAndChangeInPlace(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/localaws/common-arguments.tf")
	s.Apply()
	s.Settles()

	const edited = "-var=edited=true"
	changes := s.Apply(edited)
	if len(changes) == 0 {
		t.Fatal("the edit changes nothing")
	}
	for _, change := range changes.Destructive() {
		if change.Address != "aws_eip_association.second" { // it has no argument that changes in place
			t.Errorf("not in place: %s", change)
		}
	}
	s.Settles(edited)
}

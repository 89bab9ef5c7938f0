package scenarios

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/test/internal/scenario"
)

// walk is a stack under seeded edits: the names of each certificate, by id.
type walk struct {
	*rand.Rand
	certs map[string][]string
	made  int
}

var walkZones = []string{"example.com", "dev.example.com"}

func (w *walk) fresh() string {
	w.made++
	return fmt.Sprintf("n%d", w.made)
}

func (w *walk) freshName() string {
	return []string{"", "*."}[w.IntN(2)] + w.fresh() + "." + walkZones[w.IntN(len(walkZones))]
}

func (w *walk) anyID() string { return slices.Sorted(maps.Keys(w.certs))[w.IntN(len(w.certs))] }

func (w *walk) edit(kind string) {
	id := w.anyID()
	names := w.certs[id]
	at := w.IntN(len(names))
	switch kind {
	case "add":
		w.certs[id] = append(names, w.freshName())
	case "drop":
		if w.certs[id] = slices.Delete(names, at, at+1); len(names) == 1 {
			delete(w.certs, id)
		}
	case "rename":
		delete(w.certs, id)
		w.certs[w.fresh()] = names
	case "share":
		w.certs[w.fresh()] = []string{strings.TrimPrefix(names[at], "*."), w.freshName()}
	case "remove":
		delete(w.certs, id)
	}
}

// needed returns the certificates, the base names, and the records by zone that the stack should have.
func (w *walk) needed() (certs, bases []string, records byZone) {
	records = byZone{}
	for _, names := range w.certs {
		certs = append(certs, strings.Join(names, " "))
		for _, name := range names {
			if base := strings.TrimPrefix(name, "*."); !slices.Contains(bases, base) {
				_, zone, _ := strings.Cut(base, ".")
				bases, records[zone] = append(bases, base), append(records[zone], base)
			}
		}
	}
	return certs, bases, records
}

func TestASeededSeriesOfEditsLosesNoRecordAndLeavesNone(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := scenario.New(t)
			zones := zoneList{existingZone(t, s, s.Clients, walkZones[0]), existingZone(t, s, s.Clients, walkZones[1])}
			w := &walk{Rand: rand.New(rand.NewPCG(seed, 0)), certs: map[string][]string{}}
			for range 3 {
				w.certs[w.fresh()] = []string{w.freshName(), w.freshName()}
			}
			for step := range 5 {
				kinds := []string{"add", "drop", "rename", "share", "share", "remove"}
				w.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
				for _, kind := range kinds[:min(step*3, 3)] { // none before the first deploy
					if len(w.certs) < 2 {
						kind = "share"
					}
					w.edit(kind)
					t.Logf("%s: %v", kind, w.certs)
				}
				s.Synth(func(stack cdktf.TerraformStack) {
					addDefaultProvider(stack)
					for i, id := range slices.Sorted(maps.Keys(w.certs)) {
						if cert := addCertificate(stack, id, zones, w.certs[id]...); i == 0 && seed == 0 {
							addConsumer(stack, "user", cert.ARN())
						}
					}
				})
				s.Apply()
				certs, bases, records := w.needed()
				wantIssued(t, s, scenario.Region, certs...)
				wantRecords(t, s, s.Clients, records)
				wantNoGapFor(t, s, bases...)
			}
			s.Settles()
		})
	}
}

package terraform

import (
	"bytes"
	"context"
	"encoding/json"

	tfjson "github.com/hashicorp/terraform-json"
)

// Event is one line of the engine's machine-readable output.
type Event struct {
	Type    string // such as "planned_change", "apply_start", "apply_complete" or "diagnostic"
	Message string // the line as the engine would show it
	Address string // the resource that it is about, if any
}

type message struct {
	Type       string
	Text       string `json:"@message"`
	Hook       struct{ Resource resource }
	Change     *plannedChange
	Diagnostic *tfjson.Diagnostic
}

type resource struct{ Addr string }

type plannedChange struct {
	Resource  resource
	Previous  resource `json:"previous_resource"`
	Action    string
	Importing *struct{}
}

func (p *plannedChange) change() Change {
	c := Change{Address: p.Resource.Addr, Action: Action(p.Action), MovedFrom: p.Previous.Addr, Imported: p.Importing != nil}
	if p.Action == "remove" {
		c.Action = Forget
	}
	return c
}

// stream runs a command that writes a JSON message on each line, and returns the changes that it planned.
func (r *Runner) stream(ctx context.Context, args []string) (Changes, error) {
	var changes Changes
	var failures []*tfjson.Diagnostic
	err := r.run(ctx, &lineWriter{each: func(line []byte) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			return // complaints about the command line are plain text, and are on stderr too
		}
		event := Event{Type: m.Type, Message: withoutKeys(m.Text), Address: m.Hook.Resource.Addr}
		switch {
		case m.Type == "planned_change":
			event.Address = m.Change.Resource.Addr
			changes = append(changes, m.Change.change())
		case m.Type == "diagnostic" && m.Diagnostic.Severity == tfjson.DiagnosticSeverityError:
			failures = append(failures, m.Diagnostic)
		}
		if r.OnEvent != nil {
			r.OnEvent(event)
		}
	}}, args)
	for _, d := range failures {
		explain(err, *d)
	}
	changes.sort()
	return changes, err
}

type lineWriter struct {
	each    func(line []byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	for {
		line, rest, found := bytes.Cut(w.pending, []byte("\n"))
		if !found {
			return len(p), nil
		}
		w.each(line)
		w.pending = rest
	}
}

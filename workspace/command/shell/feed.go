package shell

import (
	"os"
	"time"

	"agentd/internal/secret"
	"agentd/workspace/command/sandbox"
)

// A Feed makes a command one that agentd talks to: it gets input, its standard error is kept
// apart, and less is put up with.
type Feed struct {
	Input      []byte
	MostOutput int64         // on each stream
	Linger     time.Duration // how long its children may hold its output once it has exited
}

// feeding is agentd's side of the streams that only a command with a [Feed] has.
type feeding struct {
	input  *os.File
	reader *os.File
	errors *output
}

// connect gives a spec the two streams. The caller must close the spec's ends once the command has started.
func (f *Feed) connect(spec *sandbox.Spec, secrets *secret.Set) (*feeding, error) {
	c := &feeding{errors: newOutput(secrets)}
	var err error
	if spec.Input, c.input, err = os.Pipe(); err != nil {
		return nil, err
	}
	if c.reader, spec.Errors, err = os.Pipe(); err != nil {
		_ = spec.Input.Close()
		_ = c.input.Close()
		return nil, err
	}
	go func() {
		_, _ = c.input.Write(f.Input) // the command need not read it
		_ = c.input.Close()
	}()
	return c, nil
}

// Errors is like Output for the standard error of a command with a [Feed]. It is "" for any other.
func (c *Command) Errors() string {
	if c.fed == nil {
		return ""
	}
	return c.fed.errors.take()
}

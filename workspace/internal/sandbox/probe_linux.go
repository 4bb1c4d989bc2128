package sandbox

import (
	"os"
	"sync"
)

// Probe returns what this machine allows. It finds out by trying, once.
func Probe() Support { return probed() }

var probed = sync.OnceValue(func() Support {
	var why error
	for _, level := range []Level{Isolated, Mounts, Landlock, None} {
		if level == Landlock && !hasLandlock() {
			continue
		}
		// Tracing can fail by itself: for one, only one tracer can watch a process.
		for _, observer := range []*probeObserver{{}, nil} {
			if err := try(level, observer); err == nil {
				if level >= Mounts {
					why = nil
				}
				return Support{level, observer != nil && observer.saw, why}
			} else if level >= Mounts {
				why = err
			}
		}
	}
	return Support{Why: why}
})

func try(level Level, observer *probeObserver) error {
	output, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer output.Close()
	spec := Spec{Argv: []string{"/bin/sh", "-c", ": > " + os.DevNull}, Dir: "/", Output: output, Level: level, Confined: true}
	if observer != nil {
		spec.Observer = observer
	}
	process, err := (&Starter{closed: true}).Start(spec)
	if err == nil {
		<-process.Exited
		process.End()
	}
	return err
}

type probeObserver struct{ saw bool }

func (o *probeObserver) Attempt(a Attempt) Ruling {
	o.saw = o.saw || a.Path == os.DevNull
	return Proceed
}
func (*probeObserver) Idle() {}
func (*probeObserver) Lost() {}

// Likely reports, at no cost, that Probe will almost surely find some level.
func Likely() bool { return hasLandlock() }

// Command bench drives agentd and its peers through the same work against one scripted
// model, and prints what each costs. It needs Linux, unshare, ip, git and ripgrep, and npm
// to put the peers in the user's cache. They run only where there is no network but loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

type options struct {
	agentd, cache string
	rounds, calls int
	bill          bool
}

func main() {
	var o options
	cache, _ := os.UserCacheDir()
	flag.StringVar(&o.agentd, "agentd", "./agentd", "the path of the `program` to measure")
	flag.StringVar(&o.cache, "cache", filepath.Join(cache, "agentd-bench"),
		"a `folder` for the peers and the throwaway homes; not under /tmp, which sandboxes leave open")
	flag.IntVar(&o.rounds, "rounds", 7, "how often each contestant does the timed work; 0 leaves it and the loops out")
	flag.IntVar(&o.calls, "calls", 100, "the cap on the calls of a model that loops; 0 leaves the loops out")
	flag.BoolVar(&o.bill, "bill", true, "whether to work out what a realistic task would be billed")
	names := flag.String("contestants", "agentd,codex,opencode", "who takes part")
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 0 || o.calls < 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, *names)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "bench:", err)
		}
		os.Exit(1)
	}
}

// run runs twice: first with the network, to install, and then in namespaces, to measure.
func run(ctx context.Context, o options, names string) (err error) {
	for _, path := range []*string{&o.agentd, &o.cache} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	contestants, err := choose(names, o)
	if err != nil {
		return err
	}
	if scratch := os.Getenv(scratchVariable); scratch != "" {
		if err := enter(ctx); err != nil {
			return err
		}
		return measureAll(ctx, contestants, scratch, o)
	}
	for _, c := range contestants {
		if err := c.install(ctx); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	projectDir := ""
	if o.bill {
		if projectDir, err = downloadProject(ctx); err != nil {
			return err
		}
	}
	return isolate(ctx, o.cache, projectDir)
}

func measureAll(ctx context.Context, contestants []contestant, scratch string, o options) error {
	if o.rounds > 0 {
		results, err := compete(ctx, contestants, scratch, o)
		if err != nil {
			return err
		}
		report(os.Stdout, results, o)
	}
	if o.bill {
		bills, err := billTask(ctx, contestants, os.Getenv(projectVariable), scratch)
		if err != nil {
			return err
		}
		reportBills(os.Stdout, contestants, bills)
	}
	return nil
}

// A result is all that was found out about one contestant.
type result struct {
	name, version        string
	sandboxed            bool
	rounds               []round
	repeats, alternating loop
}

// compete has the contestants take turns, each round beginning with the next one, so
// that other load on the machine falls on all alike.
func compete(ctx context.Context, contestants []contestant, scratch string, o options) ([]result, error) {
	results := make([]result, len(contestants))
	tracks := make([]*track, len(contestants))
	turn := 0
	each := func(stage string, do func(*track, *result) error) error {
		fmt.Fprintln(os.Stderr, stage)
		turn++
		for n := range contestants {
			i := (turn + n) % len(contestants)
			if err := do(tracks[i], &results[i]); err != nil {
				return fmt.Errorf("%s, %s: %w", contestants[i].name, stage, err)
			}
		}
		return nil
	}
	for i, c := range contestants {
		t, err := newTrack(ctx, c, filepath.Join(scratch, c.name), texts())
		if err != nil {
			return nil, err
		}
		defer t.model.Close()
		tracks[i], results[i].name = t, c.name
	}
	err := each("warming up", func(t *track, r *result) (err error) {
		if r.version, err = t.version(ctx); err == nil {
			r.sandboxed, err = t.warmUp(ctx)
		}
		return err
	})
	for n := 1; n <= o.rounds && err == nil; n++ {
		err = each(fmt.Sprintf("round %d of %d", n, o.rounds), func(t *track, r *result) error {
			figures, err := t.round(ctx)
			r.rounds = append(r.rounds, figures)
			return err
		})
	}
	if err != nil || o.calls == 0 {
		return results, err
	}
	return results, each("a model that loops", func(t *track, r *result) (err error) {
		if r.repeats, err = t.loop(ctx, 1, o.calls); err == nil {
			r.alternating, err = t.loop(ctx, 2, o.calls)
		}
		return err
	})
}

package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/terminal"
)

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete ID...",
		Short: "Delete sessions for good",
		Long: `Delete sessions for good. Their changes can then no longer be undone.
An isolated session's copy goes with it, applied or not. In this workspace the start
of an id is enough, and "last" is the newest. A running session is kept.`,
		Args: cobra.MinimumNArgs(1),
	}
	dir := dirFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, ids []string) error {
		if slices.Contains(ids, "") { // it would stand for the newest
			return errors.New("an id is empty. `agentd sessions` lists them")
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			here, err := a.Sessions(false)
			if err != nil {
				return err
			}
			var named []session.Info
			for _, id := range ids {
				info, err := a.Session(id)
				if err != nil {
					return err
				}
				if id != info.ID && !slices.ContainsFunc(here, func(s session.Info) bool { return s.ID == info.ID }) {
					return fmt.Errorf("session %s belongs to %s. To delete it from here, give its whole id", info.ID, info.Workspace)
				}
				if !slices.ContainsFunc(named, func(s session.Info) bool { return s.ID == info.ID }) {
					named = append(named, info)
				}
			}
			deleted, err := a.Delete(named...)
			terminal.ListDeleted("Deleted", deleted, false)
			return terminal.Failure(err)
		})
	}
	return cmd
}

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old sessions for good",
		Long: `Delete the old sessions of the current folder for good. Their changes can then no
longer be undone. With both --older-than and --keep, a session stays if either
keeps it. A running session always stays, and so does one whose copy has not been
applied.`,
		Example: `  agentd sessions prune --older-than 30d --all
  agentd sessions prune --keep 10 --dry-run`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	olderThan := cmd.Flags().String("older-than", "0", "delete what has not been used for this `AGE`, such as 12h, 30d or 8w")
	keep := cmd.Flags().Int("keep", 0, "keep the `N` newest of each workspace")
	all := cmd.Flags().Bool("all", false, "prune every workspace")
	dry := cmd.Flags().BoolP("dry-run", "n", false, "only list what would be deleted")
	cmd.RunE = func(*cobra.Command, []string) error {
		age, err := parseAge(*olderThan)
		switch {
		case err != nil:
			return err
		case *keep < 0:
			return errors.New("--keep must not be negative")
		case !cmd.Flags().Changed("older-than") && !cmd.Flags().Changed("keep"):
			return errors.New("say what to prune, such as --older-than 30d or --keep 10")
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			sessions, err := a.Sessions(*all)
			if err != nil {
				return err
			}
			old := spareUnapplied(oldSessions(sessions, age, *keep))
			if *dry {
				terminal.ListDeleted("Would delete", old, *all)
				return nil
			}
			deleted, err := a.Delete(old...)
			terminal.ListDeleted("Deleted", deleted, *all)
			if errors.Is(err, session.ErrInUse) {
				terminal.Complain(err.Error())
				return nil
			}
			return err
		})
	}
	return cmd
}

// oldSessions picks from sessions that are listed newest first.
func oldSessions(sessions []session.Info, age time.Duration, keep int) (old []session.Info) {
	rank := map[string]int{}
	for _, s := range sessions {
		rank[s.Workspace]++
		if rank[s.Workspace] > keep && time.Since(s.Updated) >= age && !s.IsRunning() {
			old = append(old, s)
		}
	}
	return old
}

// spareUnapplied returns the sessions that hold no work of which there is no other copy, and names the rest.
func spareUnapplied(sessions []session.Info) (others []session.Info) {
	for _, s := range sessions {
		if event.HoldsWork(s.Copy) {
			fmt.Printf("Keeping %q, since its copy has not been applied. To delete it anyway: agentd sessions delete %s\n", text.Brief(s.Title, 60), s.ID)
		} else {
			others = append(others, s)
		}
	}
	return others
}

// parseAge reads a duration, or a number of days or weeks.
func parseAge(s string) (time.Duration, error) {
	age, err := time.ParseDuration(s)
	for suffix, unit := range map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		if number, ok := strings.CutSuffix(s, suffix); ok {
			var n uint64
			n, err = strconv.ParseUint(number, 10, 64)
			age = time.Duration(min(n, uint64(math.MaxInt64/unit))) * unit
		}
	}
	if err != nil || age < 0 || strings.HasSuffix(strings.TrimRight(s, "s"), "m") { // which could be meant as months
		return 0, fmt.Errorf("--older-than must be an age such as 12h, 30d or 8w, not %q", s)
	}
	return age, nil
}

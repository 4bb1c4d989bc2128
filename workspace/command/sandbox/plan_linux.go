package sandbox

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"agentd/workspace/command/sandbox/helper"
	"agentd/workspace/paths"
)

// plan returns what a helper must do for the spec.
func (s *Spec) plan() (*helper.Plan, error) {
	if r := s.Relocation; r.Mounted && !paths.Exists(r.Original) {
		return nil, fmt.Errorf("the workspace %s has been moved or deleted. No command can run in its copy until the user puts it back", r.Original)
	}
	plan := &helper.Plan{
		Argv: s.Argv, Env: s.Env, Dir: s.Relocation.InOriginal(s.Dir),
		Confined: s.Confined, Mounts: s.usesMounts(), Landlock: s.Confined && s.Level == Landlock, Supervised: s.Observer != nil,
		OwnProcesses: s.namespaces()&unix.CLONE_NEWPID != 0, Loopback: s.namespaces()&unix.CLONE_NEWNET != 0,
	}
	if plan.Mounts {
		plan.Layers, plan.Pinned = s.layers(), s.pinned()
	}
	if plan.Landlock {
		plan.Writable, plan.Hidden = s.Writable, s.Hidden
	}
	if !plan.Supervised && !s.filterCutsNetwork() {
		return plan, nil
	}
	if auditArch == 0 {
		return nil, fmt.Errorf("seccomp: %w", errors.ErrUnsupported)
	}
	instructions, err := binary.Append(nil, binary.NativeEndian, filterFor(*s, plan.Supervised))
	plan.Filter = string(instructions)
	return plan, err
}

// layers returns them from the outside in. Of two at one place, the later wins.
func (s *Spec) layers() []helper.Layer {
	var all []helper.Layer
	add := func(kind helper.LayerKind, at, source string) {
		all = append(all, helper.Layer{Kind: kind, At: at, Source: source})
	}
	if s.Confined {
		for _, cache := range s.Caches {
			add(helper.Writable, cache.Path, cache.Private)
		}
		for _, path := range slices.Concat(helper.Devices, s.Writable) {
			add(helper.Writable, path, path)
		}
		for _, path := range s.ReadOnly {
			add(helper.ReadOnly, path, path)
		}
		for _, path := range s.Hidden {
			add(helper.Hidden, path, "")
		}
		for path, text := range s.Links {
			add(helper.Link, path, text)
		}
	}
	for path, file := range s.Shadows {
		if s.Confined && s.Access(path) != CanWrite {
			add(helper.ReadOnly, path, file)
		} else {
			add(helper.Writable, path, file)
		}
	}
	for path, file := range s.Replaced {
		add(helper.ReadOnly, path, file)
	}
	if s.Relocation.Mounted {
		all = s.relocate(all)
	}
	slices.SortStableFunc(all, func(a, b helper.Layer) int { return cmp.Compare(len(a.At), len(b.At)) })
	return all
}

package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/buffers"
)

// ApplyAll carries out ops on different files, all of them or none. Each is tried out first, so
// that little can still go wrong: a full disk, a file without write permission, an editor that
// refuses. What has been made by then is taken back.
func (t *Tree) ApplyAll(ctx context.Context, ops []*Op) ([]Change, error) {
	originals := make([]*buffers.File, len(ops))
	for i, op := range ops {
		var err error
		if originals[i], _, err = t.plan(op); err != nil {
			return nil, err
		}
	}
	var made []Change
	for _, op := range ops {
		change, err := t.Apply(ctx, op)
		if err == nil {
			made = append(made, change)
			continue
		}
		if kept := t.takeBack(context.WithoutCancel(ctx), made, originals); len(kept) > 0 {
			err = fmt.Errorf("%w. The changes to %s were made before that, and could not be taken back", err, strings.Join(kept, ", "))
		}
		return nil, err
	}
	return made, nil
}

// takeBack reverses changes to some files, and returns the names of those that stay changed.
func (t *Tree) takeBack(ctx context.Context, made []Change, originals []*buffers.File) (kept []string) {
	for i, change := range slices.Backward(made) {
		op := reverse(change, originals[i])
		if op == nil {
			kept = append(kept, change.Name)
		} else if _, err := t.Apply(ctx, op); err != nil {
			kept = append(kept, change.Name)
		}
	}
	return kept
}

// reverse returns the op that takes a change back, or nil if only undo can.
func reverse(change Change, original *buffers.File) *Op {
	switch {
	case change.Created:
		return Delete(original.Path)
	case change.Deleted && original.NoText != nil:
		return nil
	case change.Deleted:
		return Create(original.Path, original.Text, original)
	}
	return Rewrite(original.Path, func(now string) (string, error) {
		if merged, ok := text.Merge(change.After, now, change.Before); ok {
			return merged, nil
		}
		return "", fault.New(fault.Stale, "the user has changed the same lines meanwhile")
	})
}

// Move returns the ops that give a file another name, and the text that rewrite makes of its present one.
func (t *Tree) Move(from, to string, rewrite func(string) (string, error)) ([]*Op, error) {
	source, err := t.Load(from, Reading)
	if err != nil {
		return nil, err
	}
	if err := source.ReadError(); err != nil {
		return nil, err
	}
	if entry, err := t.Locate(from, Removing); err == nil && entry.Path != source.Path {
		return nil, fault.New(fault.InvalidArgs, "%s is a link. Move it with a command", from)
	}
	content, err := rewrite(source.Text)
	if err != nil {
		return nil, err
	}
	removal := Delete(from)
	removal.previewed = source.Digest() // so that what is typed from now on is not lost
	return []*Op{Create(to, content, source), removal}, nil
}

// Package git owns what agentd itself does with a repository: finding it, reading it with the
// user's git, following what a command does to its refs, index and stash, and taking that back.
package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/internal/text"
)

// A Client is the user's git, run by agentd itself and so outside the sandbox. It is only given
// commands that run no hook, filter or other program which the model could have written.
type Client struct {
	Program string // "" if there is none
	Env     []string

	index string // if set, the file to use in place of the repository's index
}

// run runs git in a folder.
func (g Client) run(dir, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return g.runUntil(ctx, dir, input, args...)
}

func (g Client) runUntil(ctx context.Context, dir, input string, args ...string) (string, error) {
	if g.Program == "" {
		return "", errors.New("git is not on PATH")
	}
	inert := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "safe.bareRepository=explicit"}
	cmd := exec.CommandContext(ctx, g.Program, append(inert, args...)...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input)
	// These would lead it to another repository, as when agentd is started from a hook.
	cmd.Env = slices.DeleteFunc(slices.Clone(g.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_LITERAL_PATHSPECS=1")
	if g.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+g.index)
	}
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git says: %s (%w)", text.Brief(complaint.String(), 200), err)
	}
	return string(printed), nil
}

// fields returns the entries of a listing that git has ended with NUL bytes.
func fields(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// Tracked returns the paths of the files that git tracks at or below a path.
func (g Client) Tracked(path string) []string {
	return g.tracked(filepath.Dir(path), filepath.Base(path))
}

// TrackedIn is like Tracked for all of a work tree.
func (g Client) TrackedIn(top string) []string { return g.tracked(top, ".") }

func (g Client) tracked(dir, name string) []string {
	listing, _ := g.run(dir, "", "ls-files", "-z", "--", name)
	var paths []string
	for _, name := range fields(listing) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// A Tree is the files of a commit: git's name for the content of each, by its path.
type Tree map[string]string

// Committed returns the files of a work tree's last commit.
func (g Client) Committed(workTree string) Tree {
	listing, _ := g.run(workTree, "", "ls-tree", "-r", "-z", "HEAD")
	tree := Tree{}
	for _, entry := range fields(listing) {
		details, name, _ := strings.Cut(entry, "\t")
		tree[filepath.Join(workTree, name)] = details[strings.LastIndexByte(details, ' ')+1:]
	}
	return tree
}

// Has reports whether a file is as it was committed. To ask git would run its filters.
func (t Tree) Has(path string) bool {
	if t[path] == "" {
		return false
	}
	content, err := os.Readlink(path)
	if err != nil {
		data, _ := os.ReadFile(path)
		content = string(data)
	}
	return slices.ContainsFunc([]string{content, text.LF(content)}, func(content string) bool {
		object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
		return t[path] == fmt.Sprintf("%x", sha1.Sum(object)) || t[path] == fmt.Sprintf("%x", sha256.Sum256(object))
	})
}

// Settings returns the values in the content of a configuration file, by key.
func (g Client) Settings(content []byte) (map[string][]string, error) {
	listing, err := g.run("/", string(content), "config", "--file", "-", "--no-includes", "--list", "-z")
	settings := map[string][]string{}
	for _, entry := range fields(listing) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = append(settings[key], value)
	}
	return settings, err
}

// Unset takes a key out of a configuration file.
func (g Client) Unset(file, key string) error {
	_, err := g.run("/", "", "config", "--file", file, "--unset-all", "--", key)
	return err
}

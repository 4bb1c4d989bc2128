package git

import (
	"maps"
	"slices"
	"strings"
)

// A repository is a git folder, with the means to read and set what is in it.
type repository struct {
	git Client
	dir string
}

const (
	head     = "HEAD"
	stashRef = "refs/stash"
	remotes  = "refs/remotes/"
	symbolic = "ref: "
)

func (r repository) run(input string, args ...string) (string, error) {
	return r.git.run(r.dir, input, append([]string{"--git-dir=."}, args...)...)
}

// refs returns what each ref stands for: an object, or for HEAD mostly "ref: " and a branch.
func (r repository) refs() (map[string]string, error) {
	listing, err := r.run("", "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for line := range strings.Lines(listing) {
		// A name can hold any space but the plain one.
		if words := strings.Split(strings.TrimRight(line, " \n"), " "); len(words) == 2 {
			refs[words[0]] = words[1]
		}
	}
	if branch, err := r.run("", "symbolic-ref", "-q", head); err == nil {
		refs[head] = symbolic + strings.TrimSpace(branch)
	} else if commit, err := r.run("", "rev-parse", "--verify", "-q", head); err == nil {
		refs[head] = strings.TrimSpace(commit)
	}
	return refs, nil
}

// objects returns the values that are objects.
func objects(values ...string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" || strings.HasPrefix(value, symbolic) })
}

// commits returns those that can be reached from some objects, and from none of some others.
// An object may have been pruned since it was noted.
func (r repository) commits(from, notFrom []string) ([]string, error) {
	from = objects(from...)
	if len(from) == 0 {
		return nil, nil
	}
	for _, object := range objects(notFrom...) {
		from = append(from, "^"+object)
	}
	listing, err := r.run(strings.Join(from, "\n")+"\n", "rev-list", "--ignore-missing", "--stdin")
	return strings.Fields(listing), err
}

// stash returns an object, a space and a message for each entry, the newest first.
func (r repository) stash(refs map[string]string) ([]string, error) {
	if refs[stashRef] == "" {
		return nil, nil
	}
	listing, err := r.run("", "log", "--walk-reflogs", "-z", "--format=%H %gs", stashRef, "--")
	return fields(strings.ToValidUTF8(listing, "?")), err
}

// An index maps each path to its entries, as ls-files --stage -z prints them.
type index map[string]string

func (r repository) index() (index, error) {
	listing, err := r.run("", "ls-files", "--stage", "--full-name", "-z")
	return parseIndex(listing), err
}

func parseIndex(listing string) index {
	entries := index{}
	for _, entry := range fields(listing) {
		_, path, _ := strings.Cut(entry, "\t")
		entries[path] += entry + "\x00"
	}
	return entries
}

// differing returns the keys whose values differ, in order.
func differing[M ~map[string]string](a, b M) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	keys = slices.DeleteFunc(keys, func(key string) bool { return a[key] == b[key] })
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

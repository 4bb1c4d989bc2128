package files

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/internal/secret"
	"agentd/workspace/git"
	"agentd/workspace/internal/places"
	"agentd/workspace/paths"
)

// What a [Finder] walks before the first request goes out, and at most.
const (
	entriesAtOnce = 1000
	mostEntries   = 300_000
)

// A Finder keeps a set of secrets up to date with the files that hold them. It is safe for
// concurrent use.
type Finder struct {
	set     *secret.Set
	roots   []string
	walking sync.WaitGroup
	stop    context.CancelFunc

	// refreshMu keeps one refresh from returning while another still reads a file. It is taken before knownMu.
	refreshMu sync.Mutex

	knownMu sync.Mutex         // guards the rest
	known   map[string]version // every file and folder that has been read
	found   map[string]bool    // those that hold secrets or settings, and whether the latter
}

// A version tells whether a file has to be read again.
type version struct{ size, modified int64 }

// NewFinder adds to a set the secrets in the files and git remotes of some real folders, ignored
// files too, and in the usual files of the user's home. In a large tree it goes on in the
// background. The caller must close it.
func NewFinder(set *secret.Set, folders, env []string) *Finder {
	roots, named := placesOfSecrets(folders, env)
	ctx, stop := context.WithCancel(context.Background())
	f := &Finder{set: set, roots: roots, stop: stop, known: map[string]version{}, found: map[string]bool{}}
	for _, path := range named {
		f.read(path, true)
	}
	if rest := f.walk(ctx, roots, entriesAtOnce); len(rest) > 0 {
		f.walking.Go(func() { f.walk(ctx, rest, mostEntries) })
	}
	return f
}

// placesOfSecrets returns the folders to walk, and the files of settings to read.
func placesOfSecrets(folders []string, env places.Env) (roots, settings []string) {
	roots = slices.Clone(folders)
	settings = slices.Concat(env.TokenFiles(), env.Settings())
	for _, folder := range folders {
		if repository, found := git.Find(folder); found {
			for _, gitDir := range repository.GitDirs() {
				settings = append(settings, filepath.Join(gitDir, "config"))
			}
		}
		// Commands can read all of the repository, and a test often loads the .env at its top.
		if repository, found := git.FindProject(folder, env.Home()); found {
			roots = append(roots, repository.Top)
		}
	}
	return paths.Outermost(roots), settings
}

// walk goes through folders, the shallowest first, and returns those that it had no time for.
func (f *Finder) walk(ctx context.Context, queue []string, budget int) []string {
	for queue = append([]string{}, queue...); len(queue) > 0 && budget > 0 && ctx.Err() == nil; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0])
		budget -= len(entries)
		for _, entry := range entries {
			path := filepath.Join(queue[0], entry.Name())
			switch {
			case entry.Name() == ".git":
				f.read(filepath.Join(path, "config"), true) // for the address of a remote
			case !entry.IsDir() && MayBeSecret(path):
				f.read(path, false)
			case entry.IsDir() && !IsRebuiltFolder(path):
				queue = append(queue, path)
			}
		}
	}
	return queue
}

// hasChanged reports whether a file or a folder is there, and other than when this was last asked.
func (f *Finder) hasChanged(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	now := version{info.Size(), info.ModTime().UnixNano()}
	f.knownMu.Lock()
	defer f.knownMu.Unlock()
	// Two changes in quick succession can get the same time.
	changed := f.known[path] != now || time.Since(info.ModTime()).Abs() < 20*time.Millisecond
	f.known[path] = now
	return changed
}

// read adds the secrets in a file, which is one of settings or may be a secret file.
func (f *Finder) read(path string, isSettings bool) {
	if !f.hasChanged(path) {
		return
	}
	// A certificate is as random as a key, and no secret.
	if kind := secrecyOf(path); !isSettings && (kind == mayBeKey || kind == unmarked) && !IsSecret(path) {
		return
	}
	f.knownMu.Lock()
	f.found[path] = isSettings
	f.knownMu.Unlock()
	// Nor is a password that is the project's name, and to hide that would hide every path.
	f.set.Add(slices.DeleteFunc(SecretsIn(path), func(v secret.Value) bool { return strings.Contains(path, v.Text) })...)
}

// Refresh waits for the walk. It then reads what has changed of the files that were found, any
// new one at the top of a folder, and those of some others that are secret files.
func (f *Finder) Refresh(others ...string) {
	f.walking.Wait()
	f.refreshMu.Lock()
	defer f.refreshMu.Unlock()
	f.knownMu.Lock()
	found := maps.Clone(f.found)
	f.knownMu.Unlock()
	for path, isSettings := range found {
		f.read(path, isSettings)
	}
	for _, root := range f.roots {
		if f.hasChanged(root) {
			f.walk(context.Background(), []string{root}, 1)
		}
	}
	for _, path := range others {
		if MayBeSecret(path) {
			f.read(path, false)
		}
	}
}

// Close ends the walk.
func (f *Finder) Close() {
	f.stop()
	f.walking.Wait()
}

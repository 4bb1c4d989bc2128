package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentd/test/rig"
	"agentd/workspace/command"
)

// BenchmarkIsolate copies a repository of 5,000 source files of 10 KB, beside 100,000 ignored ones of 1 GB
// in all. A copy counts as ready once a command has read one of each in it.
func BenchmarkIsolate(b *testing.B) {
	p := rig.NewProject(b)
	p.Write(".gitignore", "node_modules/\n*.log\n")
	for i := range 5000 {
		p.Write(fmt.Sprintf("src/%d/%d/%d.js", i/500, i/20, i), strings.Repeat(fmt.Sprintf("export const value%05d = 1\n", i), 360))
	}
	for i := range 100_000 {
		p.Write(fmt.Sprintf("node_modules/%d/%d/%d.js", i/100, i/20, i), strings.Repeat("0123456789", 1000))
	}
	asUser(b, p, p.Dir, "git init -q; git add -A; git commit -qm first; sync")
	rules := commandRules(b, p)
	ws := newWorkspace(b, p.Dir)
	own := openIn(b, ws, p.Dir, rules)

	var copies int
	var comparing time.Duration
	for b.Loop() {
		copies++
		copied, _, err := own.Isolate(b.Context(), "", filepath.Join(p.State, "isolated", fmt.Sprint(copies)))
		rig.Must(b, err)
		checkout := ws.OpenCopy(own.Project, copied, rules, nil)
		mustRun(b, checkout, command.Command{Script: "cat src/0/0/0.js node_modules/999/4999/99999.js > /dev/null"})

		b.StopTimer()
		began := time.Now()
		parting, err := checkout.Parting(nil, nil)
		rig.Must(b, err)
		_, err = parting.Pending(b.Context())
		rig.Must(b, err)
		comparing += time.Since(began)
		parting.Close()
		checkout.Close()
		b.StartTimer()
	}
	b.ReportMetric(float64(comparing.Milliseconds())/float64(copies), "ms/diff")
	b.ReportMetric(megabytesIn(filepath.Join(p.State, "isolated", "1")), "MB/copy")
	b.ReportMetric(megabytesIn(filepath.Join(p.State, "isolated", "1", "tree", "project", "node_modules")), "MB-ignored/copy")
}

func megabytesIn(dir string) (total float64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			total += float64(info.Size()) / 1e6
		}
		return nil
	})
	return total
}

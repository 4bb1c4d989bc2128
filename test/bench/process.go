package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A process is what /proc says of one.
type process struct {
	id, parent int
	peak       float64 // the most that it ever had resident, in MiB
}

// descendants returns the processes below this one. As the first process of a PID
// namespace it adopts orphans, so a contestant's daemon is among them.
func descendants() []process {
	children := map[int][]process{}
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		status, err := os.ReadFile(path)
		if err != nil {
			continue // it has ended
		}
		field := func(name string) int {
			_, rest, _ := strings.Cut(string(status), "\n"+name+":")
			rest, _, _ = strings.Cut(rest, "\n")
			n, _ := strconv.Atoi(strings.Trim(rest, " \tkB"))
			return n
		}
		p := process{field("Pid"), field("PPid"), float64(field("VmHWM")) / 1024}
		children[p.parent] = append(children[p.parent], p)
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].id]...)
	}
	return found
}

// memory is the peak of a contestant's living processes, in MiB. In the sum, a page that
// two of them share counts twice.
type memory struct{ sum, largest float64 }

func peakMemory() (m memory) {
	for _, p := range descendants() {
		m.sum += p.peak
		m.largest = max(m.largest, p.peak)
	}
	return m
}

// endDescendants keeps what one run left behind out of the next one's figures.
func endDescendants() {
	for _, p := range descendants() {
		if left, err := os.FindProcess(p.id); err == nil {
			_ = left.Kill()
			_, _ = left.Wait()
		}
	}
}

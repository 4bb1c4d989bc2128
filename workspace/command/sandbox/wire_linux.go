package sandbox

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// agentd sends the helper one message, with two descriptors: a file that holds the
// spec, and the command's output. When it then shuts the socket, or dies, the helper
// ends the command. These are the helper's messages, by their first byte.
const (
	msgFailed  = 'F' // the reason follows
	msgStarted = 'S' // with the supervisor's descriptor, if there is one
	msgExited  = 'X' // then the status, and 1 if no other process is left
)

// receive returns the next message, or none at the end, and its descriptors.
func receive(socket int) (message []byte, fds []int) {
	message, extra := make([]byte, 1024), make([]byte, unix.CmsgSpace(8))
	for {
		n, extraSize, _, _, err := unix.Recvmsg(socket, message, extra, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, nil
		}
		if parts, _ := unix.ParseSocketControlMessage(extra[:extraSize]); len(parts) > 0 {
			fds, _ = unix.ParseUnixRights(&parts[0])
		}
		return message[:n], fds
	}
}

func sendSpec(socket int, spec Spec) error {
	fd, err := unix.MemfdCreate("spec", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "spec")
	defer file.Close()
	if _, err := file.WriteAt([]byte(strings.Join(spec.words(), "\x00")), 0); err != nil {
		return err
	}
	return unix.Sendmsg(socket, []byte{0}, unix.UnixRights(fd, int(spec.Output.Fd())), nil, unix.MSG_NOSIGNAL)
}

func receiveSpec(socket int) (spec Spec, traced bool, err error) {
	_, fds := receive(socket)
	if len(fds) != 2 {
		return spec, false, io.EOF
	}
	words, err := io.ReadAll(os.NewFile(uintptr(fds[0]), "spec"))
	if err == nil {
		spec, traced = parseWords(strings.Split(string(words), "\x00"))
		spec.Output = os.NewFile(uintptr(fds[1]), "output")
	}
	return spec, traced, err
}

// words returns the spec as entries of a name and two values, "--", and the command.
// Unlike JSON, that carries any path as it is.
func (s *Spec) words() []string {
	var words []string
	add := func(name, first, second string) { words = append(words, name, first, second) }
	add("dir", s.Dir, "")
	add("level", strconv.Itoa(int(s.Level)), "")
	add("network", strconv.Itoa(int(s.Network)), "")
	add("confined", strconv.FormatBool(s.Confined), "")
	add("traced", strconv.FormatBool(s.Observer != nil), "")
	for name, list := range s.lists() {
		for _, value := range *list {
			add(name, value, "")
		}
	}
	for name, table := range s.tables() {
		for path, value := range table {
			add(name, path, value)
		}
	}
	for _, cache := range s.Caches {
		if cache.Shared {
			add("shared cache", cache.Path, cache.Private)
		} else {
			add("cache", cache.Path, cache.Private)
		}
	}
	return append(append(words, "--"), s.Argv...)
}

func (s *Spec) lists() map[string]*[]string {
	return map[string]*[]string{"writable": &s.Writable, "read-only": &s.ReadOnly, "hidden": &s.Hidden, "env": &s.Env}
}

func (s *Spec) tables() map[string]map[string]string {
	return map[string]map[string]string{"shadow": s.Shadows, "replaced": s.Replaced, "link": s.Links}
}

func parseWords(words []string) (s Spec, traced bool) {
	s = Spec{Shadows: map[string]string{}, Replaced: map[string]string{}, Links: map[string]string{}}
	lists, tables := s.lists(), s.tables()
	for ; words[0] != "--"; words = words[3:] {
		name, first, second := words[0], words[1], words[2]
		switch name {
		case "dir":
			s.Dir = first
		case "level":
			level, _ := strconv.Atoi(first)
			s.Level = Level(level)
		case "network":
			network, _ := strconv.Atoi(first)
			s.Network = Network(network)
		case "confined":
			s.Confined = first == "true"
		case "traced":
			traced = first == "true"
		case "cache", "shared cache":
			s.Caches = append(s.Caches, Cache{Path: first, Private: second, Shared: name == "shared cache"})
		default:
			if list := lists[name]; list != nil {
				*list = append(*list, first)
			} else {
				tables[name][first] = second
			}
		}
	}
	s.Argv = words[1:]
	return s, traced
}

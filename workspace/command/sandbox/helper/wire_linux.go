package helper

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// agentd sends the helper one message, with descriptors: a file that holds the plan, and
// the command's output or all three of its streams. When it then shuts the socket, or dies,
// the helper ends the command. These are the helper's messages, by their first byte.
const (
	Failed  = 'F' // the reason follows
	Started = 'S' // with the supervisor's descriptor, if there is one
	Exited  = 'X' // then the status, and 1 if no other process is left
)

// Refresh asks a keeper to bring a copy's shared folders up to date. It answers with Started, or
// with Replaced if there is a new mount, which the helpers that it has started before do not have.
const (
	Refresh  = 'R'
	Replaced = 'N'
)

// MessageFlags mark the helper's own messages, which must pass the filter before anyone
// supervises. Two of them mean nothing to a Unix socket, so no program sends all three.
const MessageFlags = unix.MSG_NOSIGNAL | unix.MSG_CONFIRM | unix.MSG_DONTROUTE

const controlFD = 3

// Receive returns the next message, or none at the end, and its descriptors.
func Receive(socket int) (message []byte, fds []int) {
	message, extra := make([]byte, 1024), make([]byte, unix.CmsgSpace(16))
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

// Send sends a plan and a command's streams. Unlike JSON, its form carries any path as it is.
func Send(socket int, plan *Plan, streams ...*os.File) error {
	var data []byte
	for _, field := range plan.fields() {
		data = binary.AppendUvarint(data, uint64(len(field)))
		data = append(data, field...)
	}
	fd, err := unix.MemfdCreate("plan", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "plan")
	defer file.Close()
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	fds := []int{fd}
	for _, stream := range streams {
		fds = append(fds, int(stream.Fd()))
	}
	return unix.Sendmsg(socket, []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
}

func receivePlan() (plan *Plan, streams []int, err error) {
	unix.CloseOnExec(controlFD)
	_, fds := Receive(controlFD)
	if len(fds) != 2 && len(fds) != 4 {
		return nil, nil, io.EOF
	}
	data, err := io.ReadAll(os.NewFile(uintptr(fds[0]), "plan"))
	if err != nil {
		return nil, nil, err
	}
	var fields []string
	for len(data) > 0 {
		length, size := binary.Uvarint(data)
		fields = append(fields, string(data[size:][:length]))
		data = data[size:][length:]
	}
	return planOf(fields), fds[1:], nil
}

func reply(message, rights []byte) { _ = unix.Sendmsg(controlFD, message, rights, nil, MessageFlags) }

func reportFailure(err error) { reply(append([]byte{Failed}, err.Error()...), nil) }

func (p *Plan) flags() []*bool {
	return []*bool{&p.Mounts, &p.Confined, &p.OwnProcesses, &p.Loopback, &p.NameServer, &p.Landlock, &p.Supervised}
}

// fields returns the plan as texts, each list after its length.
func (p *Plan) fields() []string {
	fields := []string{p.Dir, p.SharedWork, p.Filter}
	for _, flag := range p.flags() {
		fields = append(fields, strconv.FormatBool(*flag))
	}
	for _, list := range [][]string{p.Argv, p.Env, p.Pinned, p.Writable, p.Hidden} {
		fields = append(fields, strconv.Itoa(len(list)))
		fields = append(fields, list...)
	}
	for _, layer := range p.Layers {
		fields = append(fields, string(layer.Kind), layer.At, layer.Source)
	}
	return fields
}

func planOf(fields []string) *Plan {
	take := func(count int) []string {
		taken := fields[:count]
		fields = fields[count:]
		return taken
	}
	p := &Plan{}
	p.Dir = take(1)[0]
	p.SharedWork = take(1)[0]
	p.Filter = take(1)[0]
	for _, flag := range p.flags() {
		*flag = take(1)[0] == "true"
	}
	for _, list := range []*[]string{&p.Argv, &p.Env, &p.Pinned, &p.Writable, &p.Hidden} {
		length, _ := strconv.Atoi(take(1)[0])
		*list = take(length)
	}
	for len(fields) > 0 {
		layer := take(3)
		p.Layers = append(p.Layers, Layer{LayerKind(layer[0]), layer[1], layer[2]})
	}
	return p
}

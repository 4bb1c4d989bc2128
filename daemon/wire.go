package daemon

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"agentd/agent/config"
)

type hello struct {
	Token   string     `json:"token"`
	Version string     `json:"version"`
	Env     config.Env `json:"env"`
	Stop    bool       `json:"stop,omitempty"` // the daemon is to exit
}

// A welcome answers a hello. The zero welcome admits the client.
type welcome struct {
	Refusal string `json:"refusal,omitempty"`
	Leaving bool   `json:"leaving,omitempty"` // the daemon is exiting, and another can be started
}

const maxLine = 4 << 20

// readLine decodes one line of JSON, and reads no further.
func readLine(r *bufio.Reader, v any) error {
	var line []byte
	for len(line) < maxLine {
		part, err := r.ReadSlice('\n')
		line = append(line, part...)
		if err == nil {
			return json.Unmarshal(line, v)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return io.ErrShortBuffer
}

// A packet is its kind, the length of its content in four bytes, and the content.
const (
	packetData = 'd'
	packetEnd  = 'e' // with the text of an error, if there was one
)

// writePacket makes a single write, so that the packets of two goroutines do not mix.
func writePacket(w io.Writer, kind byte, content []byte) error {
	packet := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(content)))
	packet = append(packet, content...)
	_, err := w.Write(packet)
	return err
}

func readPacket(r io.Reader) (kind byte, content []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	content = make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err = io.ReadFull(r, content)
	return head[0], content, err
}

package daemon

import (
	"bufio"
	"context"
	"net"
	"time"

	"agentd/agent/config"
)

const helloTime = 10 * time.Second

// A Conn is the daemon's connection to a client.
type Conn struct {
	*bufio.Reader
	Env config.Env // the client's

	conn       *net.UnixConn
	daemonLife context.Context
}

func (c *Conn) readHello() (hello, error) {
	ctx, cancel := context.WithTimeout(c.daemonLife, helloTime)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { _ = c.conn.Close() })
	defer keepOpen()
	var h hello
	err := readLine(c.Reader, &h)
	return h, err
}

// Write sends bytes that reach the editor whole or not at all.
func (c *Conn) Write(data []byte) (int, error) {
	err := writePacket(c.conn, packetData, data)
	return len(data), err
}

// Hangup tells the client that its editor has been served, and with what error. If
// the daemon is exiting under the editor, the client gets [ErrDied].
func (c *Conn) Hangup(err error) {
	defer c.conn.Close()
	if c.daemonLife.Err() != nil {
		return
	}
	var message []byte
	if err != nil {
		message = []byte(err.Error())
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(time.Second))
	_ = writePacket(c.conn, packetEnd, message)
}

package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A filter is a piece of a classic BPF program. Each test is of the value loaded last.
type filter []unix.SockFilter

// Offsets in struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
)

func join(parts ...filter) filter { return slices.Concat(parts...) }

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// argument loads the low half of an argument, counting from 1.
func argument(n int) filter { return load(uint32(8 + 8*n)) }
func highHalf(n int) filter { return load(uint32(12 + 8*n)) }

func mask(bits uint32) filter {
	return filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}

func ifEqual(value uint32, then ...filter) filter {
	body := join(then...)
	return join(filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body)
}

func unless(value uint32, then filter) filter {
	return join(filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(len(then))}}, then)
}

func ifAnyBit(bits uint32, then filter) filter {
	return join(filter{{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: bits, Jf: uint8(len(then))}}, then)
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func allow() filter                { return verdict(unix.SECCOMP_RET_ALLOW) }
func hold() filter                 { return verdict(unix.SECCOMP_RET_USER_NOTIF) }
func fail(errno unix.Errno) filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

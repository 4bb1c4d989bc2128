package guard

import (
	"encoding/binary"
	"hash/crc32"
	"unicode/utf8"
	"unsafe"
)

// A Digest stands for some text. It is the same in every process.
type Digest uint64

// Two checksums that processors compute by themselves make one of 64 bits.
type digester struct{ ieee, castagnoli uint32 }

func (d *digester) add(s string) {
	data := unsafe.Slice(unsafe.StringData(s), len(s))
	d.ieee = crc32.Update(d.ieee, crc32.IEEETable, data)
	d.castagnoli = crc32.Update(d.castagnoli, crc32.MakeTable(crc32.Castagnoli), data)
}

func (d *digester) sum() Digest { return Digest(mix(uint64(d.ieee)<<32 | uint64(d.castagnoli))) }

// mix spreads bits, so that sums of digests do not cancel as checksums would.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// DigestOf returns the digest of some strings.
func DigestOf(parts ...string) Digest {
	var d digester
	for _, part := range parts {
		d.add(string(binary.AppendUvarint(nil, uint64(len(part)))))
		d.add(part)
	}
	return d.sum()
}

// ChangeDigest stands for a file's going from one content to another. The digests of
// several changes are joined by XOR, so that changes which undo each other give 0.
func ChangeDigest(path, before, after string) Digest {
	return DigestOf(path, before) ^ DigestOf(path, after)
}

// GistDigest is the same for arguments that differ only in their case, spacing or punctuation.
// Numbers count only if they may be ids.
func GistDigest(arguments string, hasIDs bool) Digest {
	kept := make([]byte, 0, 256)
	for i := 0; i < len(arguments); i++ {
		switch c := arguments[i]; {
		case c == '\\':
			i++ // an escape, such as JSON's for a tab
		case isLetter(c), c >= utf8.RuneSelf, isDigit(c) && hasIDs:
			kept = append(kept, c|0x20)
		}
	}
	return DigestOf(string(kept))
}

// With returns the digest of d followed by some others.
func (d Digest) With(others ...Digest) Digest {
	for _, other := range others {
		d = Digest(mix(mix(uint64(d)+1) + uint64(other)))
	}
	return d
}

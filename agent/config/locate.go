package config

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// places says where each dotted key stands in a TOML document.
type places map[string]place

type place struct {
	line       int
	header     bool // the key is that of a [table]
	inline     bool // the pair is in an inline table
	keyStart   int  // the byte at which a pair begins
	start, end int  // the bytes of a value that is a string or a number
}

// locate indexes a document that is known to parse.
func locate(source string) places {
	found, _ := index(source)
	return found
}

// expressionStarts returns the key of each header and pair that is in no other, by its first line.
func expressionStarts(source string) map[int]string {
	_, starts := index(source)
	return starts
}

func index(source string) (found places, starts map[int]string) {
	found = places{}
	starts = map[int]string{}
	var p unstable.Parser
	p.Reset([]byte(source))
	table := ""
	for p.NextExpression() {
		var key string
		if node := p.Expression(); node.Kind == unstable.KeyValue {
			key = found.add(&p, table, node)
		} else {
			key = found.add(&p, "", node)
			table = key
		}
		starts[found.line(key)] = key
	}
	return found, starts
}

// add notes a header or a pair in a table, and returns its whole key.
func (p places) add(parser *unstable.Parser, table string, node *unstable.Node) string {
	key := table
	at := place{header: node.Kind != unstable.KeyValue}
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if key == table {
			at.keyStart = int(part.Raw.Offset)
		}
		key = strings.TrimPrefix(key+"."+string(part.Data), ".")
		at.line = parser.Shape(part.Raw).Start.Line
		// A table that only a dotted key implies stands where it is first named.
		if _, known := p[key]; !known {
			p[key] = place{line: at.line}
		}
	}
	if !at.header {
		value := node.Value()
		at.start = int(value.Raw.Offset)
		at.end = at.start + int(value.Raw.Length)
		if value.Kind == unstable.InlineTable {
			for pairs := value.Children(); pairs.Next(); {
				inner := p.add(parser, key, pairs.Node())
				pair := p[inner]
				pair.inline = true
				p[inner] = pair
			}
		}
	}
	p[key] = at
	return key
}

// line returns the line of a key, or 0.
func (p places) line(key string) int { return p[key].line }

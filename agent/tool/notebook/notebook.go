// Package notebook owns Jupyter notebooks as the model sees them: a text of cells, which it reads and
// edits like any other. A cell that an edit leaves alone keeps its bytes. It does no I/O.
package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
)

// A Notebook is a file in format 4.
type Notebook struct {
	content string
	list    span // the array of cells, in content
	cells   []cell
	hasIDs  bool // its version gives each cell one
}

type cell struct {
	Kind    string    `json:"cell_type"`
	Source  multiline `json:"source"`
	Outputs []output  `json:"outputs"`

	raw string
}

// A multiline is a text, which a notebook may store as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(m))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*m = multiline(strings.Join(lines, ""))
	return err
}

// A span is where a value is in a JSON text.
type span struct{ start, end int }

// empty is what a new notebook starts from.
const empty = `{
 "cells": [],
 "metadata": {},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

var cellKinds = []string{"code", "markdown", "raw"}

// Is reports whether a file's name is that of a notebook.
func Is(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// Parse reads a notebook. An empty file is one without cells, as it is to Jupyter.
func Parse(content string) (*Notebook, error) {
	if strings.TrimSpace(content) == "" {
		content = empty
	}
	var file struct {
		Major int               `json:"nbformat"`
		Minor int               `json:"nbformat_minor"`
		Cells []json.RawMessage `json:"cells"`
	}
	if err := json.Unmarshal([]byte(content), &file); err != nil {
		return nil, err
	}
	list, found := valueOf(content, "cells")
	if file.Major != 4 || file.Cells == nil || !found {
		return nil, errors.New(`it needs "nbformat": 4 and a list of "cells"`)
	}
	n := &Notebook{content: content, list: list, hasIDs: file.Minor >= 5}
	for _, raw := range file.Cells {
		c := cell{raw: string(raw)}
		if err := json.Unmarshal(raw, &c); err != nil {
			return nil, err
		}
		if _, found := valueOf(c.raw, "source"); !found || !slices.Contains(cellKinds, c.Kind) {
			return nil, errors.New(`each cell needs a "source", and a "cell_type" of code, markdown or raw`)
		}
		n.cells = append(n.cells, c)
	}
	return n, nil
}

// valueOf finds the value of a key in a JSON object.
func valueOf(object, key string) (at span, found bool) {
	decoder := json.NewDecoder(strings.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return span{}, false
	}
	for decoder.More() {
		name, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			break
		}
		if name == key {
			end := int(decoder.InputOffset())
			return span{end - len(value), end}, true
		}
	}
	return span{}, false
}

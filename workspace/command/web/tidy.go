package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A small page can ask for a huge text, since Markdown repeats the indentation of a list on each line,
// fills a table up to a rectangle, and has the page's address in each link.
const (
	maxIndents   = 10
	maxCells     = 500_000
	maxLinkBytes = 2 * maxSize
)

// A tidier prepares a document for conversion.
type tidier struct {
	base      *url.URL
	redact    func(string) string
	cells     int
	linkBytes int
}

// tidy takes out of a document what is not for reading, and makes its links absolute.
func tidy(document *html.Node, address *url.URL, redact func(string) string) error {
	t := tidier{base: address, redact: redact}
	t.children(document, 0)
	if t.linkBytes > maxLinkBytes {
		return errTooLarge("has too many links")
	}
	return nil
}

func (t *tidier) children(parent *html.Node, indents int) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		switch n.Type {
		case html.ElementNode:
			t.element(n, indents)
		case html.TextNode:
			n.Data = t.redact(n.Data) // before the conversion escapes a part of a secret
		}
	}
}

func (t *tidier) element(n *html.Node, indents int) {
	switch n.DataAtom {
	case atom.Svg, atom.Template:
		n.Parent.RemoveChild(n)
		return
	case atom.Base:
		if base, err := t.base.Parse(attribute(n, "href")); err == nil && len(base.String()) <= maxAddress {
			t.base = base
		}
	case atom.A:
		t.resolve(n, "href")
	case atom.Img:
		if !t.resolve(n, "src") {
			n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: attribute(n, "alt")}, n)
		}
	case atom.Ul, atom.Ol, atom.Blockquote:
		if indents++; indents > maxIndents {
			makePlain(n)
		}
	case atom.Table:
		if cells := cellsOf(n); t.cells+cells <= maxCells {
			t.cells += cells
			flattenCells(n)
		} else {
			makePlain(n)
		}
	case atom.Li:
		if indents > maxIndents {
			makePlain(n)
		}
	case atom.Sup:
		setOff(n, "^")
	case atom.Sub:
		setOff(n, "_")
	case atom.Summary:
		makePlain(n)
	case atom.Td, atom.Th:
		// So that cells stay apart in a table that Markdown cannot express.
		n.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
	}
	t.children(n, indents)
}

// resolve makes an attribute an absolute address. It removes one that leads nowhere, such as
// data: or javascript:, and reports whether the element still has it.
func (t *tidier) resolve(n *html.Node, key string) bool {
	given := strings.TrimSpace(attribute(n, key))
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
	if given == "" || t.linkBytes > maxLinkBytes {
		return false
	}
	address, err := t.base.Parse(given)
	if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, address.Scheme) {
		return false
	}
	absolute := address.String()
	t.linkBytes += len(absolute)
	n.Attr = append(n.Attr, html.Attribute{Key: key, Val: absolute})
	return true
}

// cellsOf returns the most cells that a table can have once it is a rectangle.
func cellsOf(table *html.Node) int {
	rows, columns := 0, 0
	for row := range table.Descendants() {
		if row.DataAtom != atom.Tr {
			continue
		}
		rows++
		width := 0
		for cell := range row.ChildNodes() {
			if cell.Type == html.ElementNode {
				width += span(cell, "colspan")
				rows += span(cell, "rowspan") - 1
			}
		}
		columns = max(columns, width)
	}
	return min(rows, maxCells+1) * min(columns, maxCells+1)
}

func span(cell *html.Node, key string) int {
	n, _ := strconv.Atoi(attribute(cell, key))
	return min(max(n, 1), maxCells+1)
}

// setOff keeps raised or lowered text apart from its neighbours, or 2 to the 10th would read as 210.
func setOff(n *html.Node, sign string) {
	n.InsertBefore(&html.Node{Type: html.TextNode, Data: sign + "("}, n.FirstChild)
	n.AppendChild(&html.Node{Type: html.TextNode, Data: ")"})
}

// flattenCells turns into plain lines what a table in Markdown cannot hold. A table without
// headings may only lay out a page, which is better read as no table.
func flattenCells(table *html.Node) {
	parts := slices.Collect(table.Descendants())
	if !slices.ContainsFunc(parts, func(n *html.Node) bool { return n.DataAtom == atom.Th }) {
		return
	}
	for _, n := range parts {
		switch n.DataAtom {
		case atom.Ul, atom.Ol, atom.Li, atom.Blockquote, atom.Hr, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			n.DataAtom = atom.Span
			n.Data = atom.Span.String()
			if n.PrevSibling != nil {
				n.Parent.InsertBefore(&html.Node{Type: html.ElementNode, DataAtom: atom.Br, Data: atom.Br.String()}, n)
			}
		}
	}
}

// makePlain leaves an element only its content.
func makePlain(n *html.Node) {
	n.DataAtom = atom.Div
	n.Data = atom.Div.String()
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

package tmux

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"agentd/test/rig"
)

const cellWidth, cellHeight = 9, 18

// Picture saves the screen as NAME.png in the folder that AGENTD_TEST_SCREENSHOTS names, if
// that is set. Chromium draws it, on a dark background where the program has set none.
func (s *Screen) Picture(name string) {
	s.t.Helper()
	dir := os.Getenv("AGENTD_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	var columns, rows int
	_, err := fmt.Sscan(s.tmux("display", "-p", "#{pane_width} #{pane_height}"), &columns, &rows)
	rig.Must(s.t, err)
	page := filepath.Join(s.project.Root, "screen.html")
	rig.Must(s.t, os.WriteFile(page, []byte(toHTML(s.tmux("capture-pane", "-p", "-e", "-N"))), 0o600))
	cmd := exec.CommandContext(s.t.Context(), rig.Need(s.t, "chromium"),
		"--headless", "--no-sandbox", "--hide-scrollbars", "--disable-lcd-text", "--host-resolver-rules=MAP * ~NOTFOUND",
		fmt.Sprintf("--window-size=%d,%d", columns*cellWidth, rows*cellHeight),
		"--screenshot="+filepath.Join(dir, name+".png"), "file://"+page)
	cmd.Env = s.project.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("chromium: %v\n%s", err, output)
	}
}

// A pen is the attributes that escape sequences have set.
type pen struct {
	colour, background                      string
	bold, faint, italic, underline, reverse bool
}

var palette = map[string]string{"31": "#f47067", "32": "#6bc46d", "33": "#daaa3f", "35": "#c792ea", "36": "#56d4dd"}

func (p *pen) set(codes []string) {
	for i := 0; i < len(codes); i++ {
		switch code := codes[i]; code {
		case "", "0":
			*p = pen{}
		case "1":
			p.bold = true
		case "2":
			p.faint = true
		case "3":
			p.italic = true
		case "4":
			p.underline = true
		case "7":
			p.reverse = true
		case "31", "32", "33", "35", "36", "39":
			p.colour = palette[code]
		case "49":
			p.background = ""
		case "38", "48":
			colour := "rgb(" + strings.Join(codes[i+2:min(i+5, len(codes))], ",") + ")"
			if i += 4; code == "38" {
				p.colour = colour
			} else {
				p.background = colour
			}
		}
	}
}

func (p *pen) css() string {
	colour, background := cmp.Or(p.colour, "#d8dee9"), cmp.Or(p.background, "transparent")
	if p.reverse {
		colour, background = background, colour
	}
	css := []string{"color:" + colour, "background:" + background}
	for rule, on := range map[string]bool{"font-weight:bold": p.bold, "opacity:.6": p.faint, "font-style:italic": p.italic, "text-decoration:underline": p.underline} {
		if on {
			css = append(css, rule)
		}
	}
	return strings.Join(css, ";")
}

var escapeOrCell = regexp.MustCompile(`(?s)\x1b\[([\d;:]*)m|.`)

// toHTML gives each character a cell of its own, whatever font it is found in.
func toHTML(capture string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<!doctype html><meta charset="utf-8"><style>body{margin:0;background:#1b1e24;white-space:pre;font:15px/%dpx "DejaVu Sans Mono",monospace}
span{display:inline-block;width:%dpx;vertical-align:top}</style><body>`, cellHeight, cellWidth)
	var p pen
	for _, match := range escapeOrCell.FindAllStringSubmatch(capture, -1) {
		switch token := match[0]; token[0] {
		case '\x1b':
			p.set(strings.Split(match[1], ";"))
		case '\n':
			b.WriteString("<br>")
		default:
			fmt.Fprintf(&b, `<span style="%s">%s</span>`, p.css(), html.EscapeString(token))
		}
	}
	return b.String()
}

package chat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentd/internal/text"
)

// openEditor has the user write the message in their editor.
func (m *model) openEditor() {
	program := cmp.Or(m.options.Env.Get("VISUAL"), m.options.Env.Get("EDITOR"), usualEditor)
	m.lend(program, m.input.Expand(m.input.Text()), func(m *model, edited string) {
		m.setInput(strings.TrimRight(text.AllLF(strings.ToValidUTF8(edited, "\ufffd")), "\n"))
	})
}

// openPager shows the session with nothing shortened or left out. The user's own pager may know no colours.
func (m *model) openPager() {
	width := m.window.room()
	var all page
	for _, row := range m.shown.view.Rows() {
		all.add(drawWhole(row, width))
	}
	if program := m.options.Env.Get("PAGER"); program != "" {
		m.lend(program, ansi.Strip(strings.Join(all.lines, "\n"))+"\n", nil)
	} else {
		m.lend(usualPager, m.coloured(all.lines)+"\n", nil)
	}
}

// lend hands the terminal to a program, with a file that has some content. A run goes on meanwhile.
// Unless it is nil, then gets what the program has left in the file.
func (m *model) lend(program, content string, then func(m *model, content string)) {
	path, err := writeDraft(m.options.Env.StateDir(), content)
	if err != nil {
		m.complain(fmt.Errorf("cannot write a file for %s: %w", program, err))
		return
	}
	m.lent = true
	m.hidden = true
	m.do(tea.Exec(guest{commandFor(m.ctx, program, path)}, func(failure error) tea.Msg {
		left, err := os.ReadFile(path)
		_ = os.Remove(path)
		return step(func(m *model) {
			m.hidden = false
			m.after(readingTime, func(m *model) { m.lent = m.hidden }) // a signal that was meant for it may still come
			if err := cmp.Or(failure, err); err != nil {
				m.complain(fmt.Errorf("%s has failed: %w", program, err))
			} else if then != nil {
				then(m, string(left))
			}
		})
	}))
}

// A guest is a program that has the terminal for a while.
type guest struct{ cmd *exec.Cmd }

func (g guest) SetStdin(r io.Reader)  { g.cmd.Stdin = r }
func (g guest) SetStdout(w io.Writer) { g.cmd.Stdout = w }
func (g guest) SetStderr(w io.Writer) { g.cmd.Stderr = w }

// Run leaves the cursor at the left edge, where Bubble Tea takes it to be. An echoed ^C has moved it, for one.
func (g guest) Run() error {
	defer fmt.Fprint(g.cmd.Stdout, "\r"+ansi.EraseLineRight)
	return g.cmd.Run()
}

// writeDraft uses the state folder, where no command of the agent's can read or change the file.
func writeDraft(stateDir, message string) (path string, err error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(stateDir, "message-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(message)
	return file.Name(), errors.Join(err, file.Close())
}

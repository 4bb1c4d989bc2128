package chat

import (
	"slices"
	"strings"

	"agentd/agent"
	"agentd/agent/slash"
)

// A completion offers commands for a first word that starts with a slash, and files for a word that starts with @.
type completion struct {
	word      string // that is being completed, or ""
	found     string // the word that the menu is for, which lags behind while a search is going
	menu      menu
	searching bool
	commands  []agent.Command // read anew for each word
	dismissed string          // no menu opens while the box has this text
}

func (c *completion) isOpen() bool { return len(c.menu.items) > 0 }

func (m *model) wordToComplete() string {
	word, typed := m.input.Word(), m.input.Text()
	switch {
	case typed == m.completion.dismissed || m.picker != nil || strings.HasPrefix(typed, shellMark):
		return ""
	case strings.HasPrefix(word, "@"), strings.HasPrefix(word, "/") && word == typed:
		return word
	}
	return ""
}

func (m *model) updateCompletion() {
	c := &m.completion
	if m.input.Text() != c.dismissed {
		c.dismissed = ""
	}
	c.word = m.wordToComplete()
	switch {
	case c.word == "":
		*c = completion{searching: c.searching, dismissed: c.dismissed}
	case c.word == c.found || c.searching:
	case c.word[0] == '@':
		m.findFiles(c.word)
	case c.commands == nil:
		m.findCommands()
	default:
		c.menu = menu{items: matchingCommands(c.commands, c.word[1:])}
		c.found = c.word
	}
}

func (m *model) findFiles(word string) {
	const most = 50
	ctx, a := m.ctx, m.agent
	m.completion.searching = true
	m.beside(func() step {
		var items []item
		for _, name := range a.FindFiles(ctx, strings.TrimPrefix(word[1:], `"`), most) {
			items = append(items, item{label: name, value: mentionOf(name)})
		}
		return func(m *model) {
			m.completion.searching = false
			m.completion.menu = menu{items: items}
			m.completion.found = word
		}
	})
}

func (m *model) findCommands() {
	a, state := m.agent, m.state
	m.completion.searching = true
	m.beside(func() step {
		commands, _ := slash.Commands(a, state) // agentd doctor reports those that are left out
		commands = append(commands, agent.Command{Name: "attach", Arguments: "<file>", Description: "Add a file or an image to your next message"})
		return func(m *model) {
			m.completion.searching = false
			m.completion.commands = commands
		}
	})
}

// matchingCommands returns the command of a name first, and then those that start with it.
func matchingCommands(commands []agent.Command, name string) []item {
	var items []item
	for _, command := range commands {
		if !strings.HasPrefix(strings.ToLower(command.Name), strings.ToLower(name)) {
			continue
		}
		it := item{label: strings.TrimSpace("/" + command.Name + " " + command.Arguments), detail: command.Description, value: "/" + command.Name}
		if strings.EqualFold(command.Name, name) {
			items = slices.Insert(items, 0, it)
		} else {
			items = append(items, it)
		}
	}
	return items
}

// pressInCompletion carries out a key of the open menu, and reports whether that is all that the key does.
func (m *model) pressInCompletion(key string) bool {
	c := &m.completion
	selected := c.menu.items[c.menu.selected]
	switch key {
	case "esc":
		c.dismissed = m.input.Text()
	case "tab":
		m.input.ReplaceWord(selected.value + " ")
	case "enter":
		// A loose match is no reason to change a word such as @cache, and a prefix none to start a run.
		isLoose := !strings.Contains(strings.ToLower(selected.label), strings.ToLower(strings.Trim(c.word[1:], `"`)))
		if c.found != c.word || selected.value == c.word || isLoose && !c.menu.moved {
			return false
		}
		m.input.ReplaceWord(selected.value + " ")
		needsMore := c.word[0] == '@' || strings.Contains(selected.label, "<")
		return needsMore || !c.menu.moved
	default:
		return c.menu.move(key)
	}
	return true
}

// Package slash owns the commands that a user types into a conversation, such as /model and /rewind.
//
// A door passes on the line, and gets an [Outcome] that says what to show, what to offer and what to
// start. So each command is written once, and no door knows any by name.
package slash

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"agentd/agent"
	"agentd/internal/text"
)

// An Outcome is what a door is to do after a command. It does all that is set.
type Outcome struct {
	State   State          // as it is afterwards
	Request *agent.Request // a run to start
	Text    string         // to show, as plain text
	Diff    string         // to show, as a unified diff
	Pick    *Pick
	Input   string // to put in the input box
	Reload  bool   // the session is another, or has changed outside a run, so it is to be shown anew
	Exit    bool
}

// A Pick is a list from which the user may choose one item.
type Pick struct {
	Title string `json:"title"`
	Items []Item `json:"items"`
}

// An Item of a [Pick] stands for a command line. To choose it is to type that.
type Item struct {
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	Line   string `json:"line"`
}

// A command is a built-in one.
type command struct {
	agent.Command
	carryOut func(*invocation) error
}

// An invocation is one use of a command. It builds the outcome.
type invocation struct {
	Outcome
	ctx       context.Context
	agent     *agent.Agent
	name      string
	arguments string
}

// builtIn lists the commands in the order in which they are offered.
func builtIn() []command {
	define := func(name, arguments, description string, carryOut func(*invocation) error) command {
		return command{agent.Command{Name: name, Arguments: arguments, Description: description}, carryOut}
	}
	return []command{
		define("help", "", "List the commands", (*invocation).help),
		define("model", "[name]", "Choose the model", (*invocation).model),
		define("effort", "[level]", "Choose how much the model thinks", (*invocation).effort),
		define("mode", "[mode]", "Choose what runs without asking", (*invocation).mode),
		define("plan", "[task]", "Plan first, and change nothing", (*invocation).plan),
		define("start", "[alone]", "Start the plan", (*invocation).start),
		define("auto", "[task]", "Plan, work and check alone", (*invocation).auto),
		define("diff", "", "Show what this session has changed", (*invocation).diff),
		define("isolate", "[task]", "Work in a copy of the workspace, beside other runs", (*invocation).isolate),
		define("attempts", "number task", "Try a task several times, and keep the best", (*invocation).attempts),
		define("runs", "", "List the runs, and switch to one", (*invocation).runs),
		define("apply", "[--branch name]", "Merge this conversation's copy into the workspace", (*invocation).apply),
		define("resolve", "", "Have the agent settle the conflicts of an apply", (*invocation).resolve),
		define("discard", "[yes]", "Remove this conversation's copy", (*invocation).discard),
		define("review", "[branch]", "Look for faults in the uncommitted changes, or a branch's", (*invocation).expand),
		define("undo", "", "Take back the last turn's changes", (*invocation).undo),
		define("redo", "", "Take back the last undo or rewind", (*invocation).redo),
		define("rewind", "[number] [files|conversation]", "Go back to one of your messages", (*invocation).rewind),
		define("fork", "[number]", "Go another way in a copy of this session", (*invocation).fork),
		define("cost", "", "Show the cost, and how full the context is", (*invocation).cost),
		define("compact", "[what to keep]", "Summarise the conversation to make room", (*invocation).compact),
		define("new", "", "Start a new conversation", (*invocation).renew),
		define("resume", "[id]", "Open an earlier conversation", (*invocation).resume),
		define("init", "", "Write a first AGENTS.md", (*invocation).expand),
		define("exit", "", "Leave the conversation", (*invocation).exit),
	}
}

// synonyms are the names that people bring from other agents. They work, and are not listed.
var synonyms = map[string]string{"clear": "new", "quit": "exit", "?": "help"}

// Commands returns the built-in commands and the user's, and says what is wrong with any that is left out.
// One of the user's takes the place of a built-in one of its name.
func Commands(a *agent.Agent, state State) (all []agent.Command, problems []string) {
	own, problems := a.CommandsWith(state.Settings)
	for _, c := range builtIn() {
		if !slices.ContainsFunc(own, func(users agent.Command) bool { return strings.EqualFold(users.Name, c.Name) }) {
			all = append(all, c.Command)
		}
	}
	return append(all, own...), problems
}

// IsBuiltIn reports whether a line starts with the name of a built-in command.
func IsBuiltIn(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return slices.ContainsFunc(builtIn(), func(c command) bool { return "/"+c.Name == word })
}

// CheckMessage is for a way in that has no commands of a conversation. It returns an error for a prompt that is
// one of those, which would only cost a call to the model.
func CheckMessage(a *agent.Agent, prompt string) error {
	prompt = strings.TrimSpace(prompt)
	if !IsBuiltIn(prompt) || a.IsCommand(agent.Request{Prompt: prompt}) {
		return nil
	}
	return fmt.Errorf("%s is a command for the input box of a conversation, so it was not sent to the model", strings.Fields(prompt)[0])
}

// Interpret carries out a line that starts with a slash. One that only starts with a path is a message.
// After an error the outcome has the state as it was.
func Interpret(ctx context.Context, a *agent.Agent, state State, typed string) (Outcome, error) {
	typed = strings.TrimSpace(typed)
	end := strings.IndexFunc(typed+" ", unicode.IsSpace)
	name, isSlashed := strings.CutPrefix(typed[:end], "/")
	in := &invocation{Outcome: Outcome{State: state}, ctx: ctx, agent: a, name: name, arguments: strings.TrimSpace(typed[end:])}
	if !isSlashed {
		in.Request = new(state.Request(typed))
		return in.Outcome, nil
	}
	if err := in.dispatch(typed); err != nil {
		return Outcome{State: state}, err
	}
	return in.Outcome, nil
}

func (in *invocation) dispatch(typed string) error {
	name := strings.ToLower(in.name)
	if meant, isSynonym := synonyms[name]; isSynonym {
		name = meant
	}
	all := builtIn()
	i := slices.IndexFunc(all, func(c command) bool { return c.Name == name })
	isOwn, err := in.agent.HasCommand(in.name, in.State.Settings, i < 0)
	switch {
	case err != nil:
		return err
	case isOwn:
		in.Request = new(in.State.Request(typed))
		return nil
	case i >= 0 && all[i].Arguments == "" && in.arguments != "" && name != "init":
		return fmt.Errorf("/%s takes nothing after it. Send your message by itself", name)
	case i >= 0:
		in.name = name
		return all[i].carryOut(in)
	case isPath(in.name):
		in.Request = new(in.State.Request(typed))
		return nil
	}
	return in.unknown()
}

// isPath reports whether the word after a slash starts a path or a comment, and is no try at a command.
func isPath(word string) bool {
	word = strings.TrimRight(word, ".,;:!?")
	if word == "" {
		return false
	}
	_, err := os.Lstat("/" + word)
	return err == nil || strings.ContainsAny(word, "/.*")
}

func (in *invocation) unknown() error {
	const mostSlips = 2
	all, _ := Commands(in.agent, in.State)
	typed := strings.ToLower(text.Head(in.name, 100))
	advice := "/help lists the commands"
	least := mostSlips + 1
	for _, c := range all {
		slips := text.Distance(typed, strings.ToLower(c.Name))
		if typed != "" && strings.HasPrefix(c.Name, typed) {
			slips = 1
		}
		if slips < least && slips < len(typed) {
			least = slips
			advice = "Did you mean /" + c.Name + "?"
		}
	}
	return fmt.Errorf("there is no command /%s, so nothing was sent. %s", text.Brief(in.name, 60), advice)
}

func (in *invocation) help() error {
	all, problems := Commands(in.agent, in.State)
	width := 0
	for _, c := range all {
		width = max(width, min(len(c.Name), 20))
	}
	var lines []string
	for _, c := range all {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("/%-*s  %s", width, c.Name, text.Brief(c.Description, 100))))
	}
	in.Text = strings.Join(append(lines, problems...), "\n")
	return nil
}

// expand is for a command whose prompt the agent has.
func (in *invocation) expand() error {
	state := in.State
	state.Kind = Chat
	in.Request = new(state.Request(text.Join(" ", "/"+in.name, in.arguments)))
	return nil
}

func (in *invocation) exit() error {
	in.Exit = true
	return nil
}

package session

import (
	"maps"
	"slices"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/internal/text"
)

// A Conversation is the part of a [State] that the model is sent.
type Conversation struct {
	History  provider.History
	Open     []OpenCall        // the calls that have no result yet, in order
	Said     []message.Message // all that the user has said: the words, and then what came with them
	Decided  []string          // each question of the model's that the user has answered with a choice, and that choice
	Turns    int
	Answered bool // the last message is a final answer
	ReadOnly bool // the last turn is
	Planned  bool // the plan was proposed to the user, and is not one that an autonomous run made for itself

	// Instructed has the folders and MCP servers whose instructions are in the history, and where.
	Instructed map[string]int

	inquiry    string // the model's question that is open
	stepStarts []int  // where each reply is in the history
}

// An OpenCall is a call that has no result yet.
type OpenCall struct {
	message.Call
	Announced *event.ToolCall // nil until its turn has come
}

// Steps returns the number of the model's replies, those that were rolled back included.
func (c *Conversation) Steps() int { return len(c.stepStarts) }

// snapshot returns a copy that stays as it is when the conversation goes on.
func (c *Conversation) snapshot() Conversation {
	copied := *c
	copied.History = c.History.Clone()
	copied.Open = slices.Clone(c.Open)
	copied.Said = slices.Clip(c.Said)
	copied.Decided = slices.Clip(c.Decided)
	copied.Instructed = maps.Clone(c.Instructed)
	copied.stepStarts = slices.Clip(c.stepStarts)
	return copied
}

// returnTo makes the conversation another. Turns and steps go on counting, since changes are filed under them.
func (c *Conversation) returnTo(other Conversation) {
	turns := c.Turns
	steps := c.Steps()
	*c = other.snapshot()
	c.Turns = turns
	for c.Steps() < steps {
		c.stepStarts = append(c.stepStarts, len(c.History.Messages()))
	}
}

func (c *Conversation) add(m message.Message) {
	c.History.Append(m)
	c.Answered = m.Role == message.Assistant && len(m.Calls()) == 0
}

// hear adds the user's words.
func (c *Conversation) hear(words string, attached message.Parts) {
	m := message.New(message.User, words)
	m.Parts = append(m.Parts, attached...)
	c.Said = append(c.Said, m)
	c.add(m)
}

func (c *Conversation) ask(q event.Question) {
	c.inquiry = ""
	if q.Kind == event.Inquiry {
		c.inquiry = q.Text
	}
}

func (c *Conversation) decide(choice string) {
	if c.inquiry != "" && choice != "" && choice != event.ChoiceGuide {
		c.Decided = append(c.Decided, text.Brief(c.inquiry, 300)+" The user chose: "+choice)
	}
}

// tell adds agentd's words.
func (c *Conversation) tell(words string) { c.add(message.New(message.User, "[agentd] "+words)) }

func (c *Conversation) reply(r Reply) {
	c.History.Recall(r.Message.Origin, r.Usage)
	c.stepStarts = append(c.stepStarts, len(c.History.Messages()))
	c.Open = nil
	for _, call := range r.Message.Calls() {
		c.Open = append(c.Open, OpenCall{Call: call})
	}
	c.add(r.Message)
}

func (c *Conversation) announce(call event.ToolCall) {
	i := slices.IndexFunc(c.Open, func(open OpenCall) bool { return open.ID == call.ID })
	if i >= 0 {
		c.Open[i].Announced = &call
	}
}

// answerCall closes the first open call, since results are written in the order of the calls.
func (c *Conversation) answerCall(result message.Message) {
	if len(c.Open) > 0 {
		c.Open = c.Open[1:]
	}
	c.add(result)
}

func (c *Conversation) compact(r Compaction) {
	c.History.Replace(r.apply(c.History.Messages()))
	if r.Summary == "" {
		return
	}
	clear(c.Instructed)
	c.stepStarts = slices.Clone(c.stepStarts) // a snapshot of the conversation may share them
	for i, start := range c.stepStarts {
		// After the system prompt and the summary, or where its place has gone.
		c.stepStarts[i] = 2 + max(start-r.Before, 0)
	}
}

func (c *Conversation) rollBack(step int) {
	if 0 < step && step <= c.Steps() {
		c.History.Cut(min(c.stepStarts[step-1], len(c.History.Messages())))
	}
	maps.DeleteFunc(c.Instructed, func(_ string, at int) bool { return at >= len(c.History.Messages()) })
	c.Open = nil
	c.Answered = false
}

// wordsOf returns the first text of a message, without what is attached to it.
func wordsOf(m message.Message) string {
	if len(m.Parts) == 0 {
		return ""
	}
	first, _ := m.Parts[0].(message.Text)
	return first.Text
}

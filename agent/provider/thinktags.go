package provider

import (
	"strings"
	"unicode"
)

// A thinkTag is a pair of marks between which a model thinks, and which its server may leave in the text.
type thinkTag struct {
	open, close string
	prefilled   bool // some chat templates end the prompt with open, so that only close comes
	ordinary    bool // it is also what anyone might call an element of XML
}

var thinkTags = []thinkTag{
	{open: "<think>", close: "</think>", prefilled: true},
	{open: "<thinking>", close: "</thinking>", ordinary: true},
	{open: "<thought>", close: "</thought>", prefilled: true, ordinary: true}, // Gemini, EXAONE
	{open: "<reasoning>", close: "</reasoning>", ordinary: true},              // gpt-oss on Bedrock
	{open: "<seed:think>", close: "</seed:think>", prefilled: true},
	{open: "<mm:think>", close: "</mm:think>", prefilled: true},
	{open: "[THINK]", close: "[/THINK]"}, // Magistral
	{open: "◁think▷", close: "◁/think▷"}, // Kimi
	{open: "<|channel>thought", close: "<channel|>"},
	{open: "<|START_THINKING|>", close: "<|END_THINKING|>"},
}

// tagStarts are the first bytes of all those marks.
const tagStarts = "<[\xe2"

// A speechSetting is what holds for the whole of a reply.
type speechSetting struct {
	onText    func(string)
	onThought func(string)
	onVoid    func() // takes back all that was passed on

	asked string // the user's last words
	// The format has a place of its own for reasoning, so its servers seldom leave any in the text.
	setsThoughtApart bool
}

// A speech sorts the words of a reply into its thought and its text, and passes each on as it comes.
type speech struct {
	speechSetting

	text    strings.Builder
	thought strings.Builder
	place   quoting // at the end of the text

	held       string // what may be the start of a tag
	inside     *openThought
	usedTag    string // that has opened a thought
	tagQuoted  bool   // the text has shown an opening tag, so a closing one is its partner
	skipsSpace bool   // a thought has just ended
	newThought bool   // the next piece of thought begins a paragraph
}

// An openThought is one whose closing tag has not come.
type openThought struct {
	thinkTag
	written strings.Builder // since the tag
	from    int             // where it begins in the thought
}

// think adds to the thought.
func (s *speech) think(piece string) {
	if s.newThought || s.thought.Len() == 0 {
		piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
	}
	if piece == "" {
		return
	}
	if s.newThought && s.thought.Len() > 0 && !strings.HasSuffix(s.thought.String(), "\n\n") {
		piece = "\n\n" + piece
	}
	s.newThought = false
	s.thought.WriteString(piece)
	s.onThought(piece)
}

// write takes what the server calls text.
func (s *speech) write(piece string) { s.sort(s.held+piece, false) }

// sort passes words on up to where a tag may be incomplete, or to their end if they are the last.
func (s *speech) sort(words string, last bool) {
	s.held = ""
	passed := 0
	for i := 0; i < len(words); i++ {
		if strings.IndexByte(tagStarts, words[i]) < 0 {
			continue
		}
		mark, tag, undecided := thinkMarkAt(words[i:], last)
		if mark == "" && !undecided {
			continue
		}
		s.pass(words[passed:i])
		passed = i
		if undecided {
			s.held = words[i:]
			return
		}
		if s.obey(mark, tag, words[i+len(mark):]) {
			passed += len(mark)
		}
		i += len(mark) - 1
	}
	s.pass(words[passed:])
}

// thinkMarkAt returns the mark that words begin with. It is undecided until the byte after the mark has come.
func thinkMarkAt(words string, last bool) (mark string, tag thinkTag, undecided bool) {
	for _, tag := range thinkTags {
		for _, mark := range []string{tag.open, tag.close} {
			if !last && strings.HasPrefix(mark, words) {
				return "", tag, true
			}
			if strings.HasPrefix(words, mark) {
				return mark, tag, false
			}
		}
	}
	return "", thinkTag{}, false
}

func (s *speech) pass(words string) {
	if s.inside == nil {
		s.say(words)
		return
	}
	s.inside.written.WriteString(words)
	s.think(words)
}

func (s *speech) say(piece string) {
	if s.skipsSpace {
		piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
	}
	if piece == "" {
		return
	}
	s.skipsSpace = false
	s.text.WriteString(piece)
	s.place.read(piece)
	s.onText(piece)
}

// obey acts on a mark that has rest after it. It reports false for one that is only a word.
func (s *speech) obey(mark string, tag thinkTag, rest string) bool {
	switch {
	case s.inside != nil:
		return s.obeyInThought(mark, rest)
	case mark == tag.open:
		return s.open(tag)
	case !tag.prefilled || s.setsThoughtApart:
		return false
	case s.place.blank():
		s.skipsSpace = endsLine(rest) || s.thought.Len() > 0 && rest[0] != ' '
		return s.skipsSpace // the server has taken the thought out, and left this
	}
	return s.closePrefilled(rest)
}

func endsLine(rest string) bool { return rest == "" || rest[0] == '\n' || rest[0] == '\r' }

func (s *speech) obeyInThought(mark, rest string) bool {
	written := s.inside.written.String()
	if mark == s.inside.open {
		return isBlank(written) // the template and the model have both opened it
	}
	if mark != s.inside.close || isBetweenQuotes(written, rest) {
		return false
	}
	s.inside = nil
	s.skipsSpace = true
	return true
}

func isBetweenQuotes(before, after string) bool {
	if after == "" || strings.HasPrefix(after, "```") || strings.HasSuffix(before, "```") {
		return false
	}
	return strings.ContainsAny(after[:1], "`\"'") && strings.HasSuffix(before, after[:1])
}

func (s *speech) open(tag thinkTag) bool {
	if !s.mayOpen(tag) {
		s.tagQuoted = true
		return false
	}
	s.inside = &openThought{thinkTag: tag, from: s.thought.Len()}
	s.usedTag = tag.open
	s.newThought = true
	return true
}

// mayOpen reports whether a tag that comes next begins a thought. A model thinks before it answers, and in one way only.
func (s *speech) mayOpen(tag thinkTag) bool {
	if !s.place.blank() || s.thought.Len() > 0 && s.usedTag != tag.open {
		return false
	}
	askedFor := strings.Contains(s.asked, tag.open)
	if tag.ordinary {
		return !s.setsThoughtApart && !askedFor
	}
	return !s.setsThoughtApart || !askedFor
}

// closePrefilled makes a thought of all the text so far, if a mark with rest after it can be the end of one that the template began.
func (s *speech) closePrefilled(rest string) bool {
	mentioned := s.tagQuoted || s.place.quoted() || s.place.midSentence() || s.place.afterColon()
	// Some templates have no line break on either side of the mark.
	endsSentence := strings.ContainsRune(".!?。！？", s.place.last)
	placed := endsSentence || endsLine(rest) && (rest != "" || !s.place.lineBegun)
	if s.thought.Len() > 0 || mentioned || !placed {
		return false
	}
	s.restate(s.text.String(), "")
	s.skipsSpace = true
	return true
}

// restate starts again with another thought and text.
func (s *speech) restate(thought, text string) {
	*s = speech{speechSetting: s.speechSetting}
	s.onVoid()
	s.think(thought)
	s.say(text)
}

// end passes on what is held. In a final answer, a tag that was never closed was only a word
// if a sentence goes on from it.
func (s *speech) end(final bool) {
	s.sort(s.held, true)
	open := s.inside
	if open == nil || !final {
		return
	}
	written := open.written.String()
	beginsSentence := strings.IndexAny(written, " ,.:") == 0
	if beginsSentence {
		s.restate(s.thought.String()[:open.from], s.text.String()+open.open+written)
	}
}

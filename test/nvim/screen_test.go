package nvim

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/internal/plain"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

const cart = `package shop

// An Item is one line of an order. Prices are in cents.
type Item struct {
	Name     string
	Price    int
	Quantity int
}

// Total returns what an order costs.
func Total(items []Item) int {
	sum := 1
	for _, item := range items {
		sum += item.Price
	}
	return sum
}

// Shipping is free from 50 dollars on.
func Shipping(total int) int {
	if total > 5000 {
		return 0
	}
	return 499
}
`

const cartTest = `grep -q 'sum := 0' cart.go || { echo 'FAIL: Total(nil) = 1, want 0'; exit 1; }
echo ok
`

// TestScreen goes through each state of the plugin on a real screen. With
// AGENTD_TEST_SCREENSHOTS, it saves a picture of each in that folder.
func TestScreen(t *testing.T) {
	for _, look := range []struct {
		background    string
		columns, rows int
	}{{"dark", 132, 36}, {"light", 80, 30}, {"light", 132, 36}, {"dark", 80, 30}} {
		name := fmt.Sprint(look.background, look.columns)
		t.Run(name, func(t *testing.T) {
			e := newEditor(t)
			e.Configure(`permissions.allow = ["sh test.sh", "sleep"]`, "model.input_price = 1", "model.output_price = 5", rig.Seeing)
			e.Write("cart.go", cart)
			e.Write("test.sh", cartTest)
			e.init += fmt.Sprintf(`
vim.o.background, vim.o.termguicolors, vim.o.number, vim.o.tabstop, vim.o.signcolumn = %q, true, true, 4, "yes"
vim.o.statusline = " %%f %%m%%=%%{v:lua.require'agentd'.statusline()} "`, look.background)
			screen := tmux.Start(t, e.Project, look.columns, look.rows, append(e.command(), "cart.go")...)
			screen.See("package shop")
			tour{e, screen, name}.play()
		})
		if os.Getenv("AGENTD_TEST_SCREENSHOTS") == "" && look.columns == 80 {
			return // the colours change no text
		}
	}
}

type tour struct {
	*editor
	screen *tmux.Screen
	look   string
}

// state waits for a state of the screen, in which Neovim must not be waiting for a key.
func (t tour) state(name string, parts ...string) {
	t.t.Helper()
	t.screen.See(parts...)
	t.screen.Gone("Press ENTER")
	t.screen.Picture("neovim-" + t.look + "-" + name)
}

func (t tour) normal(keys string) {
	t.screen.Press(`C-\`, "C-n")
	t.screen.Type(keys)
}

func (t tour) play() {
	t.questions()
	t.conversation()
	t.autonomous()
	t.thinking()
	t.planning()
	t.goingBack()
	t.crash()
}

func (t tour) planning() {
	t.Model.Play(
		askUser("Where does the discount apply?", "To the total of the items, before shipping is added to it", "To each item"),
		scripted.MakePlan("Add Discount to cart.go: grep -q 'func Discount' cart.go", "Mention it in the notes"),
		scripted.Say("I would add one function, and leave `Total` as it is."),
		scripted.Edit("cart.go", "// Shipping is", "func Discount(total int) int { return total / 10 }\n\n// Shipping is"),
		scripted.Mark(1, "done"), scripted.Say("The function is there."),
	)
	t.screen.Type("/")
	t.state("commands", "List the commands")
	t.screen.Type("new")
	t.screen.Press("C-s")
	t.screen.See("Ask the agent…")
	t.screen.Press("BTab")
	t.screen.See("Plan first", "Say what to plan…")
	t.screen.Type("Add a discount to @cart")
	t.state("files", "cart.png")
	t.screen.Type(".go")
	t.screen.Gone("cart.png")
	t.screen.Press("C-s")
	t.state("inquiry", "g2 To each item", "Answer in your own words…")
	t.normal("g1i")
	t.state("proposal", "check: grep -q", "/start alone", "Say what to change in the plan…")
	t.screen.Type("/start")
	t.screen.Press("C-s")
	t.state("started", "[x] Add Discount", "The function is there.", "Follow up…")
	t.screen.Gone("Plan first")
}

func (t tour) goingBack() {
	t.normal("\x17ku")
	t.screen.See("Go back to before", "Only the files")
	t.screen.Picture("neovim-" + t.look + "-ways-back")
	t.screen.Type("1\r")
	t.state("rewound", "↶", "-- INSERT --")
	t.screen.Press("C-u")
	t.screen.Type("/help")
	t.screen.Press("C-s")
	t.state("help", "Leave the conversation")
	t.screen.Type("/plan")
	t.screen.Press("C-s")
	t.screen.See("Planning is off.")
}

func (t tour) thinking() {
	thoughts := make(chan string, 1)
	t.Model.Play(rig.Pondering(thoughts, scripted.Say("The total is off by a cent.")))
	t.Write("cart.png", string(rig.PNG(64, 64, 1)))
	t.normal(":Agentd effort high\r")
	t.screen.See("the effort is now high")
	t.normal(":Agentd add cart.p\t\r")
	t.screen.See("@cart.png")
	t.screen.Type("What is wrong here?")
	t.screen.Press("C-s")
	thoughts <- "The picture shows a cart with three items.\n\nTheir prices add up to 49.99, yet the total says 50.00, so I look at the rounding"
	t.state("reasoning", "effort high", "cart.png (image)", "∴ Reasoning …", "look at the rounding")
	t.normal("\x17k?Reasoning\r\r")
	t.state("reasoning-unfolded", "The picture shows a cart")
	close(thoughts)
	t.normal("i")
	t.screen.See("off by a cent", "Follow up…", "-- INSERT --")
}

func (t tour) crash() {
	t.Model.Play(scripted.Bash("touch made"))
	t.screen.Type("Make a file.")
	t.screen.Press("C-s")
	t.state("question-panel", "agentd waiting for you", "Run `touch made`", "g1 Allow", "Give guidance instead…")
	t.normal(":lua vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 9)\r")
	t.screen.Gone("g1 Allow")
	t.state("crash", "is restarted", "was cut short")
}

func (t tour) questions() {
	edit := scripted.Edit("cart.go", "total > 5000", "total >= 5000").After(t.signal("working"))
	t.Model.Play(slices.Concat([]scripted.Reply{edit}, plain.Timeouts(), []scripted.Reply{scripted.Say("I left it as it is.")})...)
	t.normal(":Agentd approval ask\r")
	t.screen.See("the approval is now ask")
	t.normal("20G:Agentd ask is the limit right?\r")
	t.state("corner", "step 1: Thinking")
	t.Write("../working", "")
	t.state("approval", "if total >= 5000 {", "g1 Allow", "g4 Give Guidance…")
	t.normal("g3")
	t.state("recovery", "sleep keeps failing", "g1 Reset All & Retry")
	t.normal("g5")
	t.state("guidance", "Guidance for the agent:")
	t.screen.Type("leave it\r")
	t.screen.See("I left it as it is.")
	t.normal(":Agentd approval edits\r")
	t.screen.See("the approval is now edits")
}

func (t tour) conversation() {
	test := scripted.Bash("sh test.sh")
	t.Model.Play(
		test.And(scripted.Read("cart.go")),
		scripted.Edit("cart.go", "sum := 1\n\tfor _, item := range items {\n\t\tsum += item.Price",
			"sum := 0\n\tfor _, item := range items {\n\t\tsum += item.Price * item.Quantity").
			Saying("`Total` starts at 1, and ignores the **quantity**."),
		test,
		scripted.Say("Both are fixed, and the test passes.\n\n- The sum starts at `0`, in cart.go:12.\n- Each price is multiplied by its quantity."),
		test, test, test, overloaded("90"),
	)
	t.normal(":Agentd new\r")
	t.state("empty", "Ask the agent…", "scripted · edits")
	t.normal(":wincmd t\r:11,17Agentd add\r")
	t.screen.See("@cart.go:11-17")
	t.screen.Type("Why does the test fail? Fix it.")
	t.state("context", "Why does the test fail?")
	t.screen.Press("C-s")
	t.screen.See("Completed in 4 steps")
	t.normal("\x0c")
	t.state("conversation", "Each price is multiplied", "tokens · $0.0", "% of context", "2 changes to review")

	t.normal(":Agentd next\r:Agentd diff\r")
	t.state("diff", "agentd://original")
	t.normal(":quit\r")
	t.screen.See("2 changes to review") // the diff's tab page has closed
	t.normal(":Agentd keep all\r:Agentd chat\r")
	t.screen.Gone("changes to review")

	t.screen.Type("Are you sure?")
	t.screen.Press("C-s")
	t.screen.See("Trying again in")
	t.screen.Type("Just say so.")
	t.screen.Press("C-s")
	t.state("retry", "making no", "Trying again in", "Just say so. (queued)")
	t.screen.Gone("@@@")       // the last line is not cut off, though at 80 columns only the margin makes it wrap
	t.normal(":Agentd stop\r") // Neovim takes a Ctrl-C that comes while it is busy as an interrupt, and drops it
	t.screen.See("■ Stopped")
}

func (t tour) autonomous() {
	t.Model.Play(
		scripted.MakePlan("Write the notes: test -f NOTES", "Ship free at exactly 50 dollars", "Write the changelog"),
		scripted.Write("NOTES", "Tidy.\n"),
		scripted.Mark(1, "done").And(scripted.Mark(2, "in_progress")),
		scripted.Edit("cart.go", "total > 5000", "total >= 5000").After(t.signal("planned")),
		scripted.Mark(2, "done").And(scripted.Call("update_task", "id", 3, "status", "skipped", "result", "there is none")),
		scripted.Say("The cart is tidy."), scripted.Say("The cart is tidy."),
	)
	t.normal(":Agentd auto tidy up the cart\r")
	t.state("plan", "[x] Write the notes verified", "[>] Ship free", "[ ] Write the changelog")
	t.normal("q")
	t.state("plan-corner", "1 of 3 tasks: Ship free")
	t.Write("../planned", "")
	t.state("report", "Report: completed", "Needs your attention")
	t.normal(":only\r:Agentd chat\r")
	t.state("report-panel", "2 done, of which 1 verified", "Follow up…")
	t.normal(":Agentd sessions\r")
	t.screen.See("is the limit right?", "Type number")
	t.screen.Picture("neovim-" + t.look + "-sessions")
	t.screen.Type("3\r")
	t.state("earlier", "I left it as it is.")
	t.screen.Resize(90, 40)
	t.state("resized", "\n agentd scripted", "\n I left it as it is.")
}

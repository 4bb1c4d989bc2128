package terminal

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

const cart = `def total(prices, discount=0):
    """The sum of the prices in cents, less a discount in percent."""
    cents = sum(prices)
    return int(cents * (1 - discount / 100))
`

const cartTest = `import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([1000], discount=7), 930)
`

const explanation = "The discount was computed in **floating point**, where `1000 * (1 - 0.07)` falls just short of 930, and `int` cut off the rest.\n\n" +
	"- `total` now stays in whole cents.\n- Half a cent rounds up."

// This is the README's picture.
func TestAWholeTask(t *testing.T) {
	rig.Need(t, "python3")
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["python3 -B -m unittest"]`, "model.input_price = 3", "model.output_price = 15")
	p.Write("cart.py", cart)
	p.Write("test_cart.py", cartTest)
	p.Model.Play(
		Read("test_cart.py").Saying("I'll see what the test expects."),
		Edit("cart.py", "int(cents * (1 - discount / 100))", "(cents * (100 - discount) + 50) // 100"),
		Bash("python3 -B -m unittest"), Say(explanation),
	)
	screen := tmux.Start(t, p, 96, 41, "HOME="+p.Root, "agentd")
	screen.See("folder  ~/project", idle)
	say(screen, "a discount of 7% is a cent off. Fix @cart.py please",
		"✓ Read test_cart.py", "✓ Edit cart.py (+1 -1)", "│ OK", "• total now stays", "1 check passed since", "% of context · $0.0")
	rig.Contains(t, screen.Styled(), "\x1b[1mfloating point", "\x1b[36mtotal")
	screen.Type("now add a test for an empty cart")
	screen.See("empty cart")
	screen.Picture("terminal")
}

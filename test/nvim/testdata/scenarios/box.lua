-- The user's side of each test in box_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone
local open, box = user.open_panel, user.await_box

local M = {}

-- Types keys, and waits for the menu to have an item selected.
local function complete(keys, item)
  press(keys)
  user.await(item .. " in the menu", function()
    local menu = vim.fn.complete_info()
    local selected = menu.items[menu.selected + 1]
    return menu.pum_visible == 1 and selected and selected.abbr == item
  end)
end

function M.TestMentions()
  open(":Agentd chat<CR>")
  complete("see @srtry", "src/retry.py")
  equal(user.lines(), { "see @srtry" })
  press("<Tab>")
  complete("and<CR>@myb", "my dir/é b.txt")
  press("<CR>")
  box("see @src/retry.py and", '@"my dir/é b.txt" ')
  press("(@typed.txt), me@example.org @.env @../outside @nothing")
  press("<C-s>")
  see("looked")
  see("@ src/retry.py:1, my dir/é b.txt:1, typed.txt:1")
  box("")
end

function M.TestOwnCompletionSettings()
  open(":Agentd chat<CR>")
  complete("@no", "notes")
  equal(vim.b.completion, false)
  press("<Tab>")
  box("@notes ")
  user.await("the user's settings", function()
    return vim.o.completeopt == "menu,longest" and vim.o.autocomplete and vim.b.completion == nil
  end)
  press("<Tab>")
  box("@notes [mine]")

  complete(" @no", "notes")
  complete("<C-n>", "src/nothing")
  press("<Tab>")
  complete("@no", "notes")
  press("<Esc>")
  box("@notes [mine] @src/nothing @no")
  equal(
    { vim.o.completeopt, vim.fn.maparg("<Tab>", "i"), vim.fn.maparg("<CR>", "i") },
    { "menu,longest", "[mine]", "" }
  )
end

local function history_after_restart()
  press("a draft<Up>")
  box("never sent")
  press("<Up>")
  box("/cost")
  equal(vim.fn.pumvisible(), 0)
  press("<Up> again<C-s>")
  see("a third answer")
  box("a draft")
  user.pick("<Esc>g/", "the first")
  box("the first", "a draft")
end

function M.TestHistory()
  open(":Agentd chat<CR>")
  if vim.env.RESTARTED then
    return history_after_restart()
  end
  press("the first<C-s>")
  see("■ Completed")
  press("two<CR>lines<C-s>")
  user.see_times(2, "■ Completed")
  press("a draft<Up>")
  box("two", "lines")
  press("<Up>") -- moves the cursor
  box("two", "lines")
  press("<Up><Up>")
  box("the first")
  press("<Down><Down><Down>")
  box("a draft")
  press("<C-u>/cost<C-s>")
  box("")
  equal(vim.fn.getfperm(vim.fn.stdpath("state") .. "/agentd/history"), "rwx------")
  press("never sent")
  box("never sent")
end

function M.TestSlashCommands()
  open(":Agentd add added<CR>")
  press("/hlep<C-s>")
  see("/help")
  box("/hlep")
  complete("<C-u>/hel", "/help")
  press("<Tab><C-s>")
  see("/rewind")

  press("/effort high<C-s>")
  see("effort high")
  equal(require("agentd.switches").of(vim.fn.getcwd()), { effort = "high" })
  user.pick("/mode<C-s>", "edits")
  see("effort high · edits")

  complete("/gre", "/greet")
  press("<Tab>the world<C-s>")
  see("■ Completed")
  see("% of context")
  press("/diff<C-s>")
  user.await("the diff", function()
    return user.page("diff")
  end)
  equal(vim.list_contains(user.lines(user.page("diff")), "+2"), true)
  press("/undo<C-s>")
  user.await_lines({ "one", "two", "three" }, vim.fn.bufnr("notes"))

  press("/new<C-s>start over<C-s>") -- the message goes to the new session, though it does not wait
  see("Afresh.")
  gone("Greeted.")
  see("■ Completed")
  user.pick("/resume<C-s>", "reet")
  see("Greeted.")

  press("/exit<C-s>")
  gone("Greeted.")
  press("")
  equal(vim.fn.getcompletion("Agentd /rew", "cmdline"), { "/rewind" })
  press(":Agentd /cost<CR>")
  see("tokens")
end

return M

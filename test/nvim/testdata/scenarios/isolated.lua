-- The user's side of each test in isolated_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone

local M = {}

local function await_statusline(part)
  user.await("the status line to say " .. part, function()
    return require("agentd").statusline():find(part, 1, true)
  end)
end

function M.TestTwoRunsInCopies()
  local notes = vim.api.nvim_get_current_buf()
  user.open_panel(":Agentd chat<CR>")
  press("<Esc>gc")
  see(" Isolated ")
  press("ithe first task<C-s>")
  user.await_signal("held-for-typed")
  see("In a copy\ngd Diff")
  press("a draft<Esc>")
  user.open_panel("gn")
  user.await_hint("Ask the agent…")
  see("● the first task")
  press("the second task<C-s><Esc>")
  see("g1 Allow")

  -- The question stays with its run, as the draft has.
  user.pick("gr", "the first task")
  user.await_box("a draft")
  see("another run waits")
  see("Run `touch made`")
  await_statusline("waiting for you in another run")
  gone("Allow")
  equal(user.page("question"), nil)

  press("<C-w>tImine ")
  user.signal("typed")
  see("First done.")
  see("In a copy, not applied\nga Apply  gd Diff  gD Discard")
  press("and more <Esc>")
  equal(user.lines(notes), { "mine and more one", "two", "three" })

  -- A row leads to the copy's file, which is no workspace.
  user.go_to("+3")
  press("gf")
  equal({ user.lines(), vim.fn.line("."), vim.bo.readonly }, { { "one", "two", "3" }, 3, true })
  press(":Agentd add<CR>")
  see("this file is in a session's copy")
  press(":buffer " .. notes .. "<CR>")

  user.go_to("the second task")
  press("<CR>")
  see("g1 Allow")
  user.await_box("")
  press("g1")
  see("Second done.")

  user.pick("gr", "the first task")
  see("First done.")
  press("ga")
  see("In a copy, applied")
  user.await_lines({ "mine and more one", "two", "3" }, notes)
  see("1 change to review")
  user.pick("gr", "the second task")
  see("Second done.")
  see("ga Apply")
  press("ga")
  see("In a copy, applied")
  see("changes to review")
  equal({ vim.fn.readfile("more"), vim.fn.filereadable("made") }, { { "beta" }, 1 })

  press(":Agentd undo<CR>")
  see("Undid the apply")
  see("1 change to review")
  equal(user.lines(notes), { "mine and more one", "two", "3" })
  equal(#vim.lsp.get_clients({ name = "agentd", _uninitialized = true }), 1)
end

function M.TestAConflictIsResolvedWithTheAgent()
  local notes = vim.api.nvim_get_current_buf()
  user.open_panel(":Agentd chat<CR>")
  press("/isolate use a digit<C-s><Esc>")
  see("ga Apply")
  press("<C-w>t2Gcczwei<Esc>:write<CR><C-w>bga")
  see("gR Resolve with agent")
  equal(user.lines(notes), { "one", "zwei", "three" })
  press("gR")
  see("It is settled.")
  see("ga Apply")
  press("ga")
  see("In a copy, applied")
  user.await_lines({ "one", "2, or zwei", "three" }, notes)
  press("gD") -- nothing would be lost, so nothing is asked
  see("The copy was discarded")
end

function M.TestACopyByCommands()
  press(":Agentd isolate the first task<CR>")
  see("First done.")
  see("In a copy, not applied")
  press(":Agentd diff<CR>")
  see("-one\n+1")
  press("q")
  user.pick(":Agentd discard<CR>", "Keep it")
  user.pick(":Agentd discard<CR>", "Discard it")
  see("Discarded the copy")
  press(":Agentd apply<CR>")
  see("no session has a copy")

  press(":Agentd isolate the second task<CR>")
  see("Second done.")
  press("2Gcczwei<Esc>:write<CR>:Agentd apply branch<CR>")
  see("use it as :Agentd apply [branch NAME|markers]")
  press(":Agentd apply<CR>")
  see("Resolve with agent: :Agentd resolve")
  press(":Agentd apply markers<CR>")
  see("for you to settle")
end

function M.TestTheIsolationSwitchIsKept()
  if not vim.env.SECOND then
    press(":Agentd isolate<CR>")
    return see("work in a copy")
  end
  user.open_panel(":Agentd chat<CR>")
  see(" Isolated ")
  press("go<C-s>")
  see("In a copy, not applied")
  press("/isolate<C-s>")
  gone(" Isolated ")
end

function M.TestARunThatBeginsLateTakesNoDraft()
  user.attached()
  local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
  vim.uv.kill(server, "sigstop")
  press(":Agentd chat<CR>the first task<C-s>a word to the first<Esc>gnthe second task<Esc>")
  vim.uv.kill(server, "sigcont")
  user.await_signal("held-for-sent")
  see("● the first task")
  user.interrupt()
  see("this conversation is not running")
  press("<C-s>")
  see("Second done.")
  user.pick("gr", "the first task")
  user.await_box("a word to the first")
  user.signal("sent")
  see("First done.")
end

function M.TestARefusedMessageGoesBackToItsConversation()
  user.open_panel(":Agentd chat<CR>")
  press("the task<C-s>")
  user.await_signal("held-for-sent")
  see("Thinking")
  local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
  vim.uv.kill(server, "sigstop")
  press("/nosuch thing<C-s><Esc>gn<Esc>")
  vim.uv.kill(server, "sigcont")
  see("there is no command /nosuch")
  equal(user.lines(user.page("input")), { "" })
  user.pick("gr", "the task")
  user.await_box("/nosuch thing")
  user.signal("sent")
  see("■ Completed")
end

function M.TestApplyToABranch()
  press(":Agentd isolate use a digit<CR>")
  see("In a copy, not applied")
  press(":Agentd apply branch digits<CR>")
  see("Made the branch digits")
end

function M.TestThePanelTurnsToTheWinner()
  user.open_panel(":Agentd chat<CR>")
  press("<Esc>:Agentd attempts use a digit<CR>")
  see("the number of attempts is missing")
  press(":Agentd attempts 2 --in-turn use a digit<CR>")
  user.await_signal("held-for-seen")
  see("In a copy · attempt 1 of 2")
  user.signal("seen")
  see("In a copy, not applied · attempt 2 of 2")
  see("■ use a digit attempt 1 of 2")
  press("ga")
  see("1 change to review")
end

return M

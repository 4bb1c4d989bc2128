-- The user's side of each test in nvim_test.go.
local user = ...
local equal, press, see = user.equal, user.press, user.see

local M = {}

local function statusline()
  return require("agentd").statusline()
end

function M.TestAskAgent()
  user.attached()
  local win = vim.api.nvim_get_current_win()
  user.pick("ggVGgra", "Ask agent")
  user.fill("Ask agent: ", "make the failing test pass<CR>")

  see("Run `sh test.sh`")
  equal(statusline(), "agentd: waiting for you")
  equal(vim.api.nvim_get_current_win(), win)
  local choices = user.pick("<Esc>:Agentd answer<CR>", "Allow")
  equal(choices, { "Allow", "Always Allow", "Deny", "Give Guidance…", "Always Allow Prefix…" })

  user.await_lines({ "total() {", "\techo $(($1 + $2))", "}" })
  user.await("the second question", function()
    return user.count("Run `sh test.sh`") == 1 and #vim.diagnostic.get(0) == 1
  end)
  equal(vim.bo.modified, false)
  equal(vim.list_contains(user.pick("gra", "Allow"), "Fix with agent"), false)

  see("agentd: The test passes.")
  user.await("the question to be cleared", function()
    return #vim.diagnostic.get(0) == 0
  end)
  equal(vim.api.nvim_list_wins(), { win })
  equal(statusline(), "")
end

function M.TestACopyIsNoSave()
  user.attached()
  press("Omine<Esc>:write copy<CR>:Agentd ask go<CR>")
  see("agentd: done")
  equal(user.lines(), { "mine", "one", "two", "3" })
end

function M.TestANestedRepository()
  user.attached()
  press(":next<CR>")
  user.attached()
  press(":buffer inner<CR>Omine<Esc>:buffer notes<CR>:Agentd ask go<CR>")
  see("agentd: done")
  press(":buffer inner<CR>")
  equal(user.lines(), { "mine", "one", "two", "3" })
  equal(#vim.lsp.get_clients({ bufnr = 0, method = "textDocument/codeAction" }), 1)
  user.await("the hunk", function()
    return require("agentd.review").has_changes(0)
  end)
  press(":Agentd revert file<CR>")
  user.await_lines({ "mine", "one", "two", "three" })
end

function M.TestPrompts()
  user.attached()
  user.pick("gra", "Ask agent")
  user.fill("Ask agent: ", "never mind<Esc>")
  user.pick("jgra", "Ask agent")
  see("agentd: first")
  user.type(":Agentd reply<CR>")
  user.fill("Reply to agent: ", 'and "quote" | it<CR>')
  see("agentd: second")

  equal(vim.fn.getcompletion("Agentd res", "cmdline"), { "resolve", "resume" })
  equal(vim.fn.getcompletion("Agentd ask re", "cmdline"), {})
  press(":Agentd aks<CR>")
  see('there is no command "aks"')
end

function M.TestCustomCommand()
  user.attached()
  equal(vim.fn.getcompletion("Agentd run a", "cmdline"), { "audit" })
  press(":2Agentd run audit races<CR>")
  see("agentd: first")
  equal(user.pick(":Agentd run<CR>", "audit"), { "audit: look for holes" })
  see("agentd: second")
end

function M.TestTypingSurvives()
  press(":Agentd ask go<CR>ibefore ")
  user.signal("typing")
  user.await_question()
  equal(user.lines(), { "before one", "two", "THREE" })
  equal(vim.fn.mode(), "i")
  press("1 after <Esc>")
  equal(user.lines(), { "before 1 after one", "two", "THREE" })

  press("u")
  equal(user.lines(), { "before one", "two", "THREE" })
  press("u")
  equal(user.lines(), { "before one", "two", "three" })
  press("2<C-r>")

  user.pick(":Agentd answer<CR>", "Allow")
  see("agentd: done")
  equal(user.count(":Agentd save"), 1)
  equal(vim.fn.readfile("notes"), { "one", "two", "three" })
  press(":Agentd save<CR>")
  see("saved notes")
end

function M.TestStaleEdit()
  user.before_next_edit(function()
    equal(vim.lsp.util.buf_versions[vim.api.nvim_get_current_buf()], 0)
    vim.api.nvim_buf_set_lines(0, 0, 0, true, { "typed" })
  end)
  press(":Agentd ask go<CR>")
  see("agentd: done")
  equal(user.lines(), { "typed", "one", "2", "three" })
end

function M.TestEditAcrossReload()
  local function prepend(line)
    vim.fn.writefile(vim.list_extend({ line }, vim.fn.readfile("notes")), "notes")
  end
  user.before_next_edit(function()
    prepend("newer")
    vim.cmd("checktime " .. vim.fn.bufnr())
  end)
  press(":Agentd ask go<CR>")
  see("agentd: first")
  equal(user.lines(), { "newer", "one", "2", "three" })

  -- This time Neovim has not noticed.
  user.before_next_edit(function()
    prepend("newest")
  end)
  press(":Agentd ask go<CR>")
  see("agentd: done")
  equal(user.lines(), { "newest", "newer", "one", "2", "3" })
end

function M.TestChangedWhileSaving()
  user.attached()
  vim.api.nvim_buf_attach(0, false, {
    on_lines = function()
      vim.fn.writefile({ "someone else's" }, "notes")
    end,
  })
  press(":Agentd ask go<CR>")
  see("agentd: done")
  see("notes was edited but not saved: the file has changed on disk")
  equal(vim.bo.modified, true)
end

function M.TestEndsOfFiles()
  vim.iter(vim.api.nvim_list_bufs()):each(user.attached)
  press(":Agentd ask go<CR>")
  see("agentd: done")
  equal(vim.fn.getbufinfo({ bufmodified = 1 }), {})
end

function M.TestDeleteOpenFile()
  local doomed = vim.fn.bufnr("doomed")
  user.attached(doomed)
  press(":Agentd ask go<CR>")
  see("agentd: done")
  equal(vim.api.nvim_buf_is_valid(doomed), false)
end

function M.TestCommandReloads()
  local new = vim.fn.bufnr("new")
  user.attached(new)
  press(":set noautoread<CR>:Agentd ask go<CR>")
  user.await_lines({ "made" }, new)
  user.signal("reloaded")
  see("agentd: done")
  equal(user.lines(), { "one", "two", "three", "four" })
  equal(user.lines(new), { "edited" })
end

function M.TestOptions()
  see("there is no option colour")
  press(":Agentd ask go<CR>")
  see("┃ -two\n┃ +2")
  user.pick(":Agentd answer<CR>", "Allow")
  see("agentd: done")
  equal(user.lines(), { "one", "2", "three" })
  equal(vim.bo.modified, true)
end

function M.TestVisualRange()
  vim.keymap.set("x", "Q", "<Plug>(agentd-explain)")
  vim.keymap.set("x", "Z", "<Cmd>Agentd ask what<CR>")
  press("0f🎉vf🚀:Agentd ask what<CR>")
  see("agentd: first")
  press("0f🚀vF🎉Z")
  see("agentd: second")
  press("jVjQ")
  see("agentd: third")
end

function M.TestFixForwardsDiagnostics()
  user.attached()
  vim.diagnostic.set(vim.api.nvim_create_namespace("speller"), 0, {
    { lnum = 1, col = 0, message = "two is misspelt", source = "speller" },
    { lnum = 2, col = 0, message = "far away" },
  })
  user.pick("jgra", "Fix with agent")
  see("agentd: first")
  press(":Agentd fix<CR>")
  see("agentd: second")
end

function M.TestLongAnswer()
  local win, buf = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  press(":set modeline<CR>:Agentd explain<CR>")
  see("line 300")
  equal(vim.api.nvim_get_current_win(), win)
  local answer = user.page("answer")
  equal(#user.lines(answer), 304) -- with the line of what agentd has seen
  equal(user.lines(answer)[1], [[# Title \x1b[31m %{execute('let g:ran=1')}]])
  equal({ vim.bo[answer].filetype, vim.bo[answer].tabstop == 13 }, { "markdown", false })

  press("<C-w>j:Agentd transcript<CR>")
  see("## You")
  equal(vim.api.nvim_get_current_buf(), user.page("transcript"))
  equal(vim.bo.tabstop == 13, false)
  press("q")
  equal({ user.page("transcript"), vim.api.nvim_win_get_buf(win), vim.g.ran }, { nil, buf, nil })
end

function M.TestStop()
  press(":Agentd ask go<CR>")
  see("step 1: Thinking")
  equal(statusline(), "agentd: step 1")
  user.await("the model to stall", function()
    return vim.uv.fs_stat("stalled")
  end)
  press(":Agentd stop<CR>")
  see("agentd: Stopped")

  press(":Agentd resume<CR>")
  user.await_question()
  press(":Agentd stop<CR>")
  see("Stopped after 1 step")
  equal(user.count("g1 "), 0)

  press(":Agentd resume<CR>")
  see("agentd: resumed")
  press(":Agentd status<CR>")
  see(": completed in")
end

-- Picks the test's choice, and sees the run to its end. It returns the menu.
local function choose()
  local choices = user.pick(":Agentd answer<CR>", vim.env.CHOICE)
  if vim.env.CHOICE == "Save & Exit" then
    see("Saved after")
    equal({ user.count("g1 "), statusline() }, { 0, "" })
    press(":Agentd resume<CR>")
  end
  see("agentd: done")
  equal(user.count("g1 "), 0)
  return choices
end

function M.TestRecoveryQuestion()
  press(":Agentd ask go<CR>")
  see("sleep keeps failing")
  see("sleep 102: the command was ended")
  -- Neither cancelling the menu nor looking away answers it.
  user.type(":Agentd answer<CR>")
  see("Reset All & Retry")
  press("<Esc>:tabnew<CR>")
  see("waiting for you: :Agentd answer")
  equal(choose(), { "Reset All & Retry", "Continue", "Skip This Step", "Save & Exit", "Give Guidance…" })
end

function M.TestStuckQuestion()
  press(":Agentd ask go<CR>")
  see("making no progress")
  see("stuck at `read_file notes`")
  equal(choose(), { "Continue", "Rewind", "Skip This Step", "Save & Exit", "Give Guidance…" })
end

function M.TestRewind()
  press(":Agentd ask go<CR>")
  see("stuck at `edit_file notes`")
  equal(user.lines(), { "kept", "0123456 right" })
  user.await("the diagnostic", function()
    return #vim.diagnostic.get(0) == 1
  end)
  user.pick("gra", "Rewind")
  see("agentd: done")
  equal(user.lines(), { "kept", "0123456 left" })
  equal(vim.bo.modified, false)
end

function M.TestAllowPrefix()
  local function edit_prefix(keys)
    user.type("g5")
    user.fill("Always allow commands that start with: ", "")
    equal(vim.fn.getcmdline(), "touch -m first")
    press(keys)
  end
  press(":Agentd ask go<CR>")
  see("g5 Always Allow Prefix…")
  edit_prefix("<Esc>")
  edit_prefix("<C-u><CR>")
  edit_prefix("<C-u>rm<CR>")
  see('"rm" is not the first words')
  equal(statusline(), "agentd: waiting for you")
  edit_prefix("<C-u>touch<CR>")
  see("Both are there.")
end

function M.TestHostQuestion()
  press(":Agentd ask go<CR>")
  see("g1 Allow  g2 Always Allow  g3 Deny  g4 Always Allow Everywhere")
  see("g5 Give Guidance…")
  press("g4")
  see("It answers.")
end

function M.TestLateAnswer()
  press(":Agentd ask go<CR>")
  user.await_question()
  -- A picker that does not block can stay open for longer than its question.
  local select, answer = vim.ui.select, nil
  vim.ui.select = function(_, _, done)
    answer = done
  end
  press(":Agentd answer<CR>")
  vim.ui.select = select

  local asked = false
  vim.api.nvim_create_autocmd("User", {
    pattern = "AgentdQuestion",
    callback = function()
      asked = true
    end,
  })
  user.pick(":Agentd answer<CR>", "Continue")
  user.await("the second question", function()
    return asked
  end)
  answer("Continue")
  answer("Save & Exit")
  press(":Agentd status<CR>")
  see(": waiting for you")
  user.pick(":Agentd answer<CR>", "Skip This Step")
  see("agentd: done")
  answer("Rewind")
  press(":Agentd status<CR>")
  see(": completed in")
end

function M.TestStuckWithNobodyToAsk()
  press(":Agentd ask go<CR>")
  see("Got stuck after 7 steps: the agent has made the same read_file call")
  see(":Agentd reply gives it a hint")
  press(":Agentd reply try the tests<CR>")
  see("agentd: done")
end

function M.TestUndo()
  press(":Agentd ask go<CR>")
  see("agentd: first")
  press(":Agentd reply more<CR>")
  see("agentd: done")
  press(":Agentd undo<CR>")
  see("Undid")
  equal(user.lines(), { "one", "2", "three" })
  press(":Agentd undo<CR>")
  user.await_lines({ "one", "two", "three" })
  press(":Agentd undo<CR>")
  see("There is nothing to undo.")
  equal(vim.bo.modified, false)
end

function M.TestUnnamedBuffer()
  equal(package.loaded["vim.lsp"], nil) -- starting Neovim has not paid for it
  press("isome text<Esc>:Agentd explain<CR>")
  see("this buffer has no file")
  press(":Agentd ask go<CR>")
  see("agentd: first")
  press(":write named<CR>")
  user.attached()
  press(":file renamed<CR>:Agentd explain<CR>")
  see("agentd: second")
end

function M.TestHomeIsNoWorkspace()
  press(":Agentd ask go<CR>")
  see("too wide to be the workspace")
  press(":cd /<CR>:Agentd ask go<CR>")
  see("/ is too wide to be the workspace")
  equal(vim.lsp.get_clients({ _uninitialized = true }), {})
end

function M.TestInstallWithPack()
  user.attached()
  press(":Agentd ask hello<CR>")
  see("agentd: done")
  user.health()
  see("OK agentd ")
  press(":help agentd-options<CR>")
  equal(vim.fn.expand("%:t"), "agentd.txt")

  -- Plugin managers make tags only for a doc folder at the root, so ours are committed.
  local doc = vim.fn.expand("%:p:h")
  local committed = vim.fn.readfile(doc .. "/tags")
  vim.cmd.helptags(vim.fn.fnameescape(doc))
  equal(committed, vim.fn.readfile(doc .. "/tags"))
end

return M

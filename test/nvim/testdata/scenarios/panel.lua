-- The user's side of each test in panel_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone
local open, go_to = user.open_panel, user.go_to

local M = {}

local function highlights(text)
  go_to(text)
  return vim.tbl_map(function(mark)
    return mark.opts.hl_group
  end, vim.inspect_pos().extmarks)
end

function M.TestPanel()
  local code = vim.api.nvim_get_current_win()
  press(":Agentd chat<CR>line one<CR>line two<C-s>")
  see("half an **answer**")
  user.signal("streamed")
  see("✓ Read my dir/é b.txt")
  equal(user.count("half an"), 0) -- the retry made it void

  press("and hurry<C-s>a draft")
  see("» and hurry (queued)")
  user.signal("steered")
  see("■ Completed in 4 steps")
  see("✓ Edit notes +1 -1\n  -three\n  +3")
  see([[\x1b[31m]])
  equal({ user.count("and hurry"), user.count("agentd: "), user.page("answer") }, { 1, 0 })
  equal({ vim.fn.mode(), user.lines() }, { "i", { "a draft" } })
  equal({ highlights("this"), highlights("i]") }, { { "@markup.strong.markdown_inline" }, {} })

  go_to("b.txt:2")
  press("<CR>")
  equal({ vim.api.nvim_get_current_win(), vim.fn.expand("%:."), vim.fn.line(".") }, { code, "my dir/é b.txt", 2 })
  press(":enew<CR>")
  go_to("✓ Read")
  equal(user.count("three"), 1)
  press("<CR>")
  user.await("the call to unfold", function()
    return user.count("three") == 2
  end)
  go_to("✓ Edit")
  press("za")
  see("@@ -1,3 +1,3 @@\n   one\n   two\n  -three")
  press("za")
  gone("-three")
  press("gf")
  equal({ vim.fn.expand("%:."), vim.fn.line(".") }, { "notes", 3 })

  -- What was typed outlives the windows.
  go_to("this")
  press(":quit<CR>")
  gone("a draft")
  equal(vim.api.nvim_list_wins(), { code })
  open(":Agentd chat<CR>")
  press(" once more<Esc><CR>")
  see("a draft once more\n\nAgent")
  see("second")
  press(":Agentd chat<CR>")
  equal(vim.api.nvim_list_wins(), { code })
end

function M.TestContext()
  vim.keymap.set("x", "Q", "<Plug>(agentd-add)")
  open(":Agentd add dropped<CR>")
  see("@dropped")
  press("<Esc>gx<C-w>p")
  gone("@dropped")
  open("0f🎉vf🚀Q")
  press("<Esc><C-w>pOabove<Esc>") -- the selection moves with its text
  equal(vim.fn.getcompletion("Agentd add my", "cmdline"), { "my dir/" })
  open(":Agentd add my dir/é b.txt<CR>")
  see("@notes:2-2 @é b.txt")
  press("look<C-s>")
  see("first")
  gone("@notes")

  press("<Esc>:Agentd add nothing<CR>")
  see('there is no file "nothing"')
  press("<C-w>p:hide edit ../elsewhere/other<CR>:Agentd add<CR>")
  see("is outside the conversation's workspace")
  press(":enew<CR>:Agentd add<CR>")
  see("this buffer has no file")
end

function M.TestEarlierSessions()
  user.pick(":Agentd sessions<CR>", "the old task")
  see("the old answer")
  equal(user.count("the new answer"), 0)
  press("go on<C-s>")
  see("went on")
  press("<Esc>:Agentd resume<CR>")
  see("resumed")
  equal({ user.count("the old answer"), user.count("went on") }, { 1, 1 })
  open(":Agentd new<CR>")
  gone("the old answer")
end

function M.TestRunInTheTerminal()
  user.pick(":Agentd sessions<CR>", "running  count the lines")
  see("● ")
  equal(require("agentd").statusline(), "") -- it is not this editor's
  user.signal("following")
  see("It has three lines.")
  see("■ Completed")
  equal({ user.count("● "), user.count("✓ Read notes") }, { 0, 1 })
end

function M.TestLongConversation()
  local client = user.attached()
  open(":Agentd chat<CR>")
  press("go<C-s>")
  see("■ Completed")
  local view = require("agentd.panel.session").view()
  local function add(row)
    local patch = { session = view.session, from = #view.rows, rows = { row } }
    client.handlers["agentd/view"](nil, patch, { client_id = client.id })
  end
  for step = 1, 5000 do
    add({ kind = "answer", text = ("Step **%d**."):format(step) })
    add({ kind = "call", text = "f" .. step, call = { verb = "Read", state = "done" } })
  end
  see("Read f5000")
  local buf, written = user.page("conversation"), 0
  vim.api.nvim_buf_attach(buf, false, {
    on_lines = function(_, _, _, first, _, last)
      written = written + last - first
    end,
  })
  -- Someone who has gone up to read is left there.
  go_to("**77**")
  local position = vim.fn.winsaveview()
  add({ kind = "of a later server", sign = "§", text = "one more", tone = "success", remark = "new", detail = "below" })
  see("§ one more new\n  below")
  equal(vim.fn.winsaveview(), position)
  equal({ written < 20, #vim.api.nvim_buf_get_extmarks(buf, -1, 0, -1, {}) < 200 }, { true, true })
  equal(highlights("77**"), { "@markup.strong.markdown_inline" })
end

function M.TestAutonomous()
  local seen = {}
  vim.api.nvim_create_autocmd("User", {
    pattern = { "AgentdStarted", "AgentdFinished" },
    callback = function(event)
      table.insert(seen, { event.match, event.data.event.stop })
    end,
  })
  user.type(":Agentd auto<CR>")
  user.fill("Task for the agent: ", "count to two<CR>")
  see("1 of 2 tasks: second\nturn 1 of 50 · step 3")
  equal(require("agentd").statusline(), "agentd: step 3, 1 of 2 tasks")
  press(":Agentd steer mind the gap<CR>")
  see("the model gets it")
  user.signal("steered")
  see("[x] 1. first %{x} (not verified: its check passes, but passed before too)")
  -- The report is drawn before the run has ended.
  user.await("the end of the run", function()
    return #seen > 1
  end)
  equal(seen, { { "AgentdStarted" }, { "AgentdFinished", "completed" } })
  press(":Agentd steer too late<CR>")
  see("no run is going on")
end

function M.TestCallsAndRetries()
  open(":Agentd chat<CR>")
  press("go<C-s>")
  see("The model is overloaded")
  see("✓ Run echo exit status 3\n")
  see("✗ Run (exit 4) exit 4")
  user.await_signal("retried")
  gone("Trying again in")
  see("step 2: Thinking")
  user.signal("looked")
  see("At last.")
end

local function no_inner_words(shown)
  equal({ shown:match("in_progress"), (shown:match("cost_limit")) }, {})
end

function M.TestTwoAutonomousTasks()
  local function heading()
    return vim.wo[vim.fn.bufwinid(user.page("conversation"))].winbar
  end
  open(":Agentd chat<CR>")
  press("<Esc>:Agentd auto the first task<CR>")
  see(":Agentd resume goes on")
  equal(heading():match("%$[%d.]+"), "$1.01")
  no_inner_words(user.shown())
  no_inner_words(user.pick(":Agentd sessions<CR>", "the first task")[1])
  press("<Esc>:Agentd status<CR>")
  see(": stopped at the cost limit after 3 steps, $1.01")
  no_inner_words(user.shown())

  press(":Agentd resume<CR>")
  see("■ Completed")
  equal(heading():match("%$[%d.]+"), "$1.07")

  -- :Agentd auto starts a session of its own.
  local argument = { session = require("agentd.panel.session").shown.id, prompt = "the second task" }
  require("agentd.client").execute(user.attached(vim.fn.bufnr("notes")), "agentd.auto", argument)
  see("the second task")
  see("Thinking")
  equal({ user.count("\nPlan "), require("agentd").status().tasks }, { 0 })
  user.signal("looked")
  see("the new step")
end

function M.TestGuidance()
  vim.keymap.set("n", "g2", "<Cmd>let g:mine = 1<CR>")
  vim.keymap.set("n", "Q", "<Plug>(agentd-answer-1)")
  local win = vim.api.nvim_get_current_win()
  press(":Agentd ask go<CR>")
  see("┃ -two\n┃ +2")
  see("g1 Allow  2 Always Allow  g3 Deny")
  local card = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace("agentd.question"), 0, -1, {})[1]
  equal(card[2], 1) -- under the line that it is about
  press("g2:Agentd answer 9<CR>")
  equal(vim.g.mine, 1)
  see('"9" is not one of the choices')
  user.type("g4")
  user.fill("Guidance for the agent: ", "not in digits<CR>")

  -- A preview that is too long for the code gets a split.
  see(("+more\n"):rep(30))
  equal({ vim.bo[user.page("question")].filetype, vim.api.nvim_get_current_win() }, { "diff", win })
  see("g3 ")
  press("g3")

  see("touch made")
  open(":Agentd chat<CR>")
  see("g1 Allow")
  press("no commands<C-s><Esc>")
  see("┃ +II\n┃  three\n┃ g1 Allow")
  press("Q")
  see("■ Completed")
  equal({ vim.fn.maparg("g1"), vim.api.nvim_buf_get_keymap(vim.api.nvim_win_get_buf(win), "n") }, { "", {} })
end

function M.TestStopFromThePanel()
  open(":Agentd chat<CR>")
  press("go<C-s>a draft")
  user.await_question()
  user.interrupt()
  see("■ Stopped")
  equal({ vim.fn.mode(), user.lines() }, { "i", { "a draft" } })

  -- With nothing to stop, the key does what it does anywhere.
  user.interrupt()
  user.await("Normal mode", function()
    return vim.fn.mode() == "n"
  end)

  press("<CR>")
  user.await_question()
  user.interrupt()
  user.await("the second run to stop", function()
    return user.count("■ Stopped") == 2
  end)
end

return M

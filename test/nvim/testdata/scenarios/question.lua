-- The user's side of each test in question_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone

local M = {}

function M.TestAKeyAnswersOnlyWhatWasSeen()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("g1 Allow")
  -- The second press of a double one lands just as the next question has come.
  vim.api.nvim_create_autocmd("User", {
    pattern = "AgentdQuestion",
    once = true,
    callback = function()
      vim.cmd.normal("g1")
    end,
  })
  press("g1")
  see("Run `touch second`")
  see("g3 Deny")
  press("g3")

  -- The key is still mapped in a buffer that another tab page shows.
  see("Run `touch third`")
  see("g1 Allow")
  press("<C-w>t:tab split<CR>:call append(3, range(60))<CR>G")
  see("waiting for you: :Agentd answer")
  press("g1g1")
  user.await("the question to be shown", function()
    return user.page("question")
  end)
  see("g3 ")
  press("g3")
  see("agentd: done")
end

function M.TestADraftStaysSteering()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s>and keep")
  user.signal("typing")
  see("g1 Allow")
  press(" it short<C-s><Esc>")
  see("» and keep it short (queued)")
  press("g1")
  see("■ Completed")
end

function M.TestAStaleOfferStartsNothing()
  press(":Agentd ask go<CR>")
  user.await_question()
  user.kill_server()
  see("Resume it?")
  equal(vim.system({ vim.env.PROGRAM, "run", "--resume", "last" }):wait().code, 0)
  press(":Agentd resume<CR>")
  see("nothing was started")
  equal(user.count("Resume it?"), 0)
end

function M.TestQuickMessagesShareASession()
  if vim.env.SERVER == "ready" then
    press(":edit notes<CR>")
    user.attached()
  end
  press(":Agentd chat<CR>the first<C-s>the second<C-s>the third<C-s>")
  see("» the second (queued)\n» the third (queued)")
  equal(user.lines(), { "" })
  user.signal("sent")
  see("■ Completed")
end

function M.TestAMessageOutlivesItsServer()
  user.attached()
  local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
  vim.uv.kill(server, "sigstop")
  press(":Agentd chat<CR>the first<C-s>the second<C-s>")
  vim.uv.kill(server, "sigkill")
  user.await_lines({ "the first", "the second" })
  press("<C-s>")
  see("■ Completed")
end

function M.TestTheOfferToResumeGoes()
  press(":Agentd ask go<CR>")
  user.await_question()
  user.kill_server()
  see("Resume it?")
  user.open_panel(":Agentd chat<CR>")
  press("<Esc>:Agentd resume<CR>")
  see("■ Completed")
  equal({ user.count("Resume it?"), user.count(":Agentd resume goes on") }, { 0, 0 })
end

-- The keys belong to the question that the panel shows, and not to the older one.
function M.TestQuestionsInTwoFolders()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("Run `touch first`")
  see("g1 Allow")
  user.open_panel("<C-w>t:edit ../other/more<CR>:Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("Run `touch second`")
  see("g1 Allow")
  press("g1")
  see("Second done.")

  see("Run `touch first`")
  see("g3 ")
  press("g3")
  see("First done.")

  -- Each workspace's panel is as it was left.
  user.open_panel("<C-w>t:edit notes<CR>:Agentd chat<CR>")
  see("You chose “Deny”")
  equal(user.count("Second done."), 0)
end

local function first_editor()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("g1 Allow")
  user.signal("asked")
  user.await_signal("steered")
  press("g1")
  see("Run `touch second`")
  see("■ Stopped")
  press("iagain<C-s>")
  see("Run `touch third`")
  user.await_signal("following")
end

local function second_editor()
  user.pick(":Agentd sessions<CR>", "running  go")
  see("Run touch first")
  see("(in another editor or a terminal)")
  equal(user.count("g1 Allow"), 0)
  press("mind the gap<C-s><Esc>")
  see("» mind the gap (queued)")
  user.signal("steered")
  see("Run touch second")
  press(":Agentd stop<CR>")
  see("■ Stopped")

  -- When the first editor closes, its run and the question come here.
  user.signal("following")
  see("Run `touch third`")
  see("g1 Allow")
  press("g1")
  see("Run `touch fourth`")
  press(":Agentd stop<CR>")
  gone("Run `touch fourth`")
end

function M.TestTwoEditorsOnOneDaemon()
  if vim.env.SECOND then
    second_editor()
  else
    first_editor()
  end
end

function M.TestNotifiedWhileAway()
  user.press(":doautocmd FocusLost<CR>") -- perhaps before the server has started
  user.press(":Agentd ask go<CR>")
  user.see("Run `touch early`")
  user.press(":doautocmd FocusGained<CR>")
  user.press(":Agentd answer Deny<CR>")
  user.see("Run `touch watched`")
  user.press(":Agentd answer Deny<CR>")
  user.see("Run `touch late`")
  user.press(":doautocmd FocusLost<CR>")
  user.press(":Agentd answer Deny<CR>")
  user.gone("Run `touch late`")
end

return M

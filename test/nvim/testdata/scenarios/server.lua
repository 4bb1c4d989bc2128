-- The user's side of each test in server_test.go.
local user = ...
local equal, press, see = user.equal, user.press, user.see

local M = {}

function M.TestServerDies()
  press(":Agentd approval ask<CR>:Agentd ask go<CR>")
  user.await_question()
  user.kill_server()
  user.attached()
  see("was cut short")
  equal({ require("agentd").statusline(), user.count("g1 Allow") }, { "", 0 })
  press(":Agentd resume<CR>")
  see("Edit notes?") -- the new server has the approval mode too
  see("g3 Deny")
  press("g3")
  see("agentd: resumed")

  -- One that the user has stopped stays so.
  local client = user.attached()
  client:stop(true)
  user.await("the server to end", function()
    return not vim.lsp.get_client_by_id(client.id)
  end)
  equal(vim.lsp.get_clients({ _uninitialized = true }), {})
  press(":Agentd status<CR>")
  for _ = 1, 3 do
    user.kill_server()
  end
  see("the server keeps dying")
end

function M.TestRestartInMidRun()
  local old = user.attached()
  press(":Agentd chat<CR>go<C-s>")
  see("The start of it")
  press("and hurry<C-s>")
  see("» and hurry (queued)")

  local snapshots = 0
  local receive = vim.lsp.config.agentd.handlers["agentd/view"]
  vim.lsp.config.agentd.handlers["agentd/view"] = function(err, patch, context)
    receive(err, patch, context)
    snapshots = snapshots + (patch.snapshot and context.client_id ~= old.id and 1 or 0)
  end
  press("<Esc><C-w>t")
  if vim.env.HOW == "kill" then
    user.kill_server()
  else
    press(":lsp restart agentd<CR>")
  end
  user.await("the new server's view", function()
    return snapshots > 0
  end)
  press(":Agentd chat<CR><Esc>") -- going to the panel draws it at once
  equal(user.count("and hurry"), 1)
  if vim.env.HOW ~= "kill" then -- a killed server has had no time to store it
    equal(user.count("The start of it"), 1)
  end
  see("$0.25")

  user.signal("restarted")
  if vim.env.HOW ~= "daemon" then
    see(":Agentd resume goes on")
    equal(require("agentd").statusline(), "")
    press(":Agentd resume<CR>")
  end
  see("■ Completed")
  equal({ user.count("and hurry"), user.count("(queued)") }, { 1, 0 })
end

function M.TestDaemon()
  if not vim.env.AGAIN then
    press(":Agentd ask go<CR>")
    return user.await_question()
  end
  see("Run `touch made`")
  press(":Agentd chat<CR>")
  see("I need a file.")
  see("g1 Allow")
  press("<Esc>g1")
  see("It is there.")
  equal({ user.count("I need a file."), user.count("Run touch made") }, { 1, 1 })
end

function M.TestSwitching()
  press(":Agentd approval reckless<CR>")
  see("is not one of the approval modes")
  equal(vim.fn.getcompletion("Agentd approval a", "cmdline"), { "ask", "auto" })
  equal(user.pick(":Agentd approval<CR>", "read-only"), { "read-only", "ask", "edits", "contained (in use)", "auto" })
  see("the approval is now read-only")
  press(":Agentd model other<CR>")
  see("the model is now other")
  press(":Agentd ask go<CR>")
  see("agentd: done")
end

function M.TestWrongProgram()
  local said = {}
  see('cannot find the program "no-agentd"')
  vim.notify = function(message)
    table.insert(said, message)
  end
  press(":edit other<CR>:write<CR>")
  press(":Agentd ask go<CR>")
  equal(#said, 1)
  user.health()
  see('ERROR cannot find the program "no-agentd"')
end

function M.TestFirstRun()
  see(":Agentd setup builds it")
  user.pick(":Agentd ask my first request<CR>", "Build it")
  user.pick("", "Choose a model now")
  for _, step in ipairs({
    { "Provider", "other" },
    { "whole address", vim.env.MODEL_URL },
    { "holds the key", "" },
    { "its name", "scripted" },
    { "in USD", "" },
  }) do
    see(step[1])
    user.type(step[2] .. "<CR>")
  end
  see("agentd: welcome")
  user.health()
  see("OK scripted")
end

function M.TestNoModelKeepsMessage()
  user.type(":Agentd chat<CR>")
  see("No model is chosen") -- and no menu takes the keys
  user.await("the input box", function()
    return vim.fn.mode() == "i"
  end)
  user.pick("a long thought<C-s>", "Not now")
  equal(user.lines(), { "a long thought" })
end

return M

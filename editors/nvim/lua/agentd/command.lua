-- The :Agentd command.
local chat = require("agentd.chat")
local choice = require("agentd.choice")
local isolated = require("agentd.isolated")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local review = require("agentd.review")
local rewind = require("agentd.rewind")
local root = require("agentd.root")
local runs = require("agentd.runs")
local selection = require("agentd.selection")
local server = require("agentd.client")
local session = require("agentd.panel.session")

local M = {}

---@class agentd.Call
---@field buf integer
---@field prompt? string
---@field span? agentd.Span What the user selected.
---@field cursor agentd.Span

---@class agentd.Subcommand
---@field run fun(call: agentd.Call)
---@field prompt? boolean It takes text.
---@field complete? fun(lead: string): string[] What that text may be.

---Returns the part of an argument that names the code.
---@param client vim.lsp.Client
---@param call agentd.Call
---@return table
local function about(client, call)
  local range = selection.range(client, call.buf, call.span or call.cursor)
  local diagnostics = selection.diagnostics(client, call.buf, range)
  return {
    prompt = call.prompt,
    uri = vim.uri_from_bufnr(call.buf),
    range = range,
    diagnostics = diagnostics[1] and diagnostics,
  }
end

---Returns the session that the user is reading in the panel, if it is this server's. An isolated
---one counts while the panel is closed too, since the newest may be any of those beside it.
---@param client vim.lsp.Client
---@return string?
local function in_panel(client)
  local view = session.view()
  local is_meant = panel.is_open() or view and view.status.copy
  return is_meant and session.shown.root == client.root_dir and session.shown.id or nil
end

---@param name string
---@param label string
---@param session_of? fun(client: vim.lsp.Client): string? The session that it goes to, if not a new one.
---@param in_copy? boolean Whatever the switch says.
---@return agentd.Subcommand
local function asking(name, label, session_of, in_copy)
  return {
    prompt = true,
    run = function(call)
      local has_file = root.has_file(call.buf)
      if call.span and not has_file then
        return notice.warn(root.why_no_file(call.buf))
      end
      server.with(call.buf, function(client)
        local argument = has_file and (call.span or not session_of) and about(client, call) or { prompt = call.prompt }
        argument.session = session_of and (in_panel(client) or session_of(client))
        argument.isolated = in_copy
        local revises = session_of and argument.session == session.shown.id and session.shown.kind == "plan"
        require("agentd.action").send(client, revises and "agentd.plan" or name, label, argument)
      end)
    end,
  }
end

---@param name string
---@return agentd.Subcommand
local function on_code(name)
  return {
    prompt = true,
    run = function(call)
      if not root.has_file(call.buf) then
        return notice.warn(root.why_no_file(call.buf))
      end
      server.with(call.buf, function(client)
        server.execute(client, name, about(client, call))
      end)
    end,
  }
end

---@param call agentd.Call
local function resume(call)
  server.with(call.buf, function(client)
    local shown = in_panel(client)
    if call.prompt or not require("agentd.offer").accept(client, shown) then
      server.execute(client, "agentd.resume", { prompt = call.prompt, session = shown })
    end
  end)
end

---@param call agentd.Call
local function undo(call)
  server.with(call.buf, function(client)
    server.execute(client, "agentd.undo", { session = in_panel(client) })
  end)
end

---@param act fun(client: vim.lsp.Client, words: string?)
---@return fun(call: agentd.Call)
local function on_server(act)
  return function(call)
    server.with(call.buf, function(client)
      act(client, call.prompt)
    end)
  end
end

---@param act fun(client: vim.lsp.Client, session: string?, words: string?)
---@return fun(call: agentd.Call)
local function on_session(act)
  return function(call)
    server.with(call.buf, function(client)
      act(client, in_panel(client), call.prompt)
    end)
  end
end

---@param client vim.lsp.Client
---@param id string?
---@param how string?
local function start_plan(client, id, how)
  if how and how ~= "alone" then
    return notice.warn("use it as :Agentd start [alone]")
  end
  require("agentd.views").fetch(client, id or runs.last_session[client.id], function(view)
    if not view.status.proposed or view.status.state ~= "idle" then -- the same commands would resume any session
      return notice.info("no plan waits to be started. :Agentd plan makes one")
    end
    require("agentd.page").close("answer")
    server.execute(client, how and "agentd.auto" or "agentd.resume", { session = view.session })
  end)
end

---Gives a slash command as from the panel's box.
---@param call agentd.Call
local function slash(call)
  server.with(call.buf, function(client)
    if session.shown.root ~= client.root_dir then
      session.return_to(client.root_dir)
    end
    local argument = call.span and root.has_file(call.buf) and about(client, call) or { prompt = call.prompt }
    require("agentd.slash").run(client, session.shown, argument)
  end)
end

---@param call agentd.Call
local function isolate(call)
  if call.prompt or call.span then
    asking("agentd.ask", "Task to do in a copy: ", nil, true).run(call)
  else
    server.with(call.buf, choice.switch_isolation)
  end
end

---The server reads the number and the flags, as it does for the box.
---@param call agentd.Call
local function attempts(call)
  require("agentd.action").prompt("Number of attempts, and the task: ", call.prompt, function(words)
    slash(vim.tbl_extend("force", call, { prompt = "/attempts " .. words }))
  end)
end

---Shows the changes of the buffer, or else those of the panel's copy.
---@param call agentd.Call
local function diff(call)
  local view = session.view()
  local has_copy = view and require("agentd.copies").is_pending(view.status.copy)
  if call.prompt and call.prompt ~= "copy" then
    notice.warn("use it as :Agentd diff [copy]")
  elseif call.prompt or has_copy and not review.has_changes(call.buf) then
    server.with(call.buf, isolated.diff)
  else
    require("agentd.diff").show(call)
  end
end

---@param call agentd.Call
local function custom(call)
  local has_file = root.has_file(call.buf)
  if call.span and not has_file then
    return notice.warn(root.why_no_file(call.buf))
  end
  server.with(call.buf, function(client)
    require("agentd.custom").run(client, has_file and about(client, call) or { prompt = call.prompt })
  end)
end

---Returns the run in the panel, or else the newest in any workspace that the user has not turned away from.
---@return agentd.View?
local function present_run()
  local run = session.run()
  if run and (panel.is_open() or run.status.copy) then
    return run
  end
  return vim.iter(runs.all):rfind(function(other)
    return not panel.leaves_aside(other)
  end)
end

---@return string? words None if no run is going beside it either.
local function only_others_run()
  if runs.all[1] or runs.unviewed()[1] then
    return "this conversation is not running. :Agentd runs goes to one that is"
  end
end

---@param call agentd.Call
local function steer(call)
  local run = present_run()
  if not run and only_others_run() then
    return notice.info(only_others_run() --[[@as string]])
  end
  require("agentd.action").prompt("Steer agent: ", call.prompt, function(prompt)
    -- With no run here, the server looks for one in another process.
    server.with(call.buf, function(own)
      local client = run and vim.lsp.get_client_by_id(run.client) or own
      local context = call.span and root.has_file(call.buf) and { about(client, call) } or nil
      server.execute(
        client,
        "agentd.steer",
        { prompt = prompt, session = run and run.session, context = context },
        function()
          notice.info("the model gets it with its next step")
        end
      )
    end)
  end)
end

local function stop()
  local run = present_run()
  local client = run and vim.lsp.get_client_by_id(run.client)
  if run and client then
    server.execute(client, "agentd.stop", { session = run.session })
  else
    notice.info(only_others_run() or "nothing is running")
  end
end

---@param call agentd.Call
local function status(call)
  server.with(call.buf, function(client)
    server.execute(client, "agentd.status", { session = in_panel(client) }, function(now)
      local state = now.state == "waiting" and "waiting for you: :Agentd answer" or now.outcome or now.state
      notice.info(now.session ~= "" and ("session %s: %s"):format(now.session, state) or state)
    end)
  end)
end

---@param call agentd.Call
local function transcript(call)
  server.with(call.buf, function(client)
    server.execute(client, "agentd.transcript", { session = in_panel(client) }, function(result)
      require("agentd.page").show({
        name = "transcript",
        text = result.text,
        filetype = "markdown",
        root = client.root_dir,
        focus = vim.api.nvim_get_mode().mode == "n",
      })
    end)
  end)
end

---@type table<string, agentd.Subcommand>
local subcommands = {
  ask = asking("agentd.ask", "Ask agent: "),
  auto = asking("agentd.auto", "Task for the agent: "),
  plan = asking("agentd.plan", "Task to plan: "),
  start = {
    run = on_session(start_plan),
    prompt = true,
    complete = function()
      return { "alone" }
    end,
  },
  reply = asking("agentd.ask", "Reply to agent: ", function(client)
    return runs.last_session[client.id] or "last"
  end),
  steer = { run = steer, prompt = true },
  fix = on_code("agentd.fix"),
  explain = on_code("agentd.explain"),
  test = on_code("agentd.test"),
  run = { run = custom, prompt = true, complete = require("agentd.custom").names },
  resume = { run = resume, prompt = true },
  transcript = { run = transcript },
  undo = { run = undo },
  rewind = { run = on_session(rewind.rewind), prompt = true, complete = rewind.parts },
  redo = { run = on_session(rewind.redo) },
  fork = { run = on_session(rewind.fork), prompt = true },
  stop = { run = stop },
  status = { run = status },
  answer = {
    prompt = true,
    complete = require("agentd.question").choices,
    run = function(call)
      require("agentd.question").answer(call.prompt)
    end,
  },
  keep = { run = review.settle("agentd.keep"), prompt = true, complete = review.scopes },
  revert = { run = review.settle("agentd.revert"), prompt = true, complete = review.scopes },
  next = { run = review.step(1) },
  previous = { run = review.step(-1) },
  review = {
    run = function(call)
      server.with(call.buf, function(client)
        review.list(client, in_panel(client))
      end)
    end,
  },
  diff = {
    run = diff,
    prompt = true,
    complete = function()
      return { "copy" }
    end,
  },
  isolate = { run = isolate, prompt = true },
  attempts = { run = attempts, prompt = true },
  runs = { run = on_server(require("agentd.roster").choose) },
  apply = { run = on_server(isolated.apply), prompt = true, complete = isolated.ways },
  resolve = { run = on_server(isolated.resolve) },
  discard = { run = on_server(isolated.discard) },
  chat = { run = chat.toggle },
  new = { run = chat.new },
  sessions = { run = chat.sessions },
  add = { run = chat.add, prompt = true, complete = chat.files },
  model = { run = choice.model, prompt = true, complete = choice.models },
  effort = { run = choice.effort, prompt = true, complete = choice.efforts },
  approval = { run = choice.approval, prompt = true, complete = choice.approvals },
  setup = { run = require("agentd.setup").run },
  save = { run = on_server(require("agentd.unsaved").save) },
}

---@param lead string
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, rest = line:match("Ag%a*%s+(%S+)%s+(.*)")
  local complete = subcommands[name] and subcommands[name].complete
  if name == "rewind" then
    rest = rest:gsub("^%d+%s+", "")
  end
  local names = not name and vim.tbl_keys(subcommands) or complete and rest == lead and complete(lead) or {}
  if not name and vim.startswith(lead, "/") then
    names = require("agentd.custom").slash_names()
  end
  names = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, names)
  table.sort(names)
  return names
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, prompt = vim.trim(call.args):match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name == "" and "ask" or name]
  if vim.startswith(name, "/") then
    subcommand = { run = slash, prompt = true }
    prompt = vim.trim(call.args)
  end
  if not subcommand then
    notice.warn(("there is no command %q. There are: %s"):format(name, table.concat(M.complete("", ""), ", ")))
  elseif prompt ~= "" and not subcommand.prompt then
    notice.warn((":Agentd %s takes no text"):format(name))
  else
    subcommand.run({
      buf = vim.api.nvim_get_current_buf(),
      prompt = prompt ~= "" and prompt or nil,
      span = selection.of_command(call),
      cursor = selection.cursor(),
    })
  end
end

return M

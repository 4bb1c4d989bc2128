-- Turns the server's events into what the user sees.
local corner = require("agentd.corner")
local panel = require("agentd.panel")
local question = require("agentd.question")
local runs = require("agentd.runs")

local M = {}

---@class agentd.Notification
---@field session string
---@field event { type: string }
---@field attached? boolean The run began before this editor came.

---A warning that the panel has shown, and that the server is about to send as a message too.
---@type string?
local warned

---An event of any other type is ignored.
---@type table<string, fun(run: agentd.Run, event: table, client: vim.lsp.Client)>
local on = {}

function on.start(run, event)
  run.model, run.approval = event.model, event.approval
end

function on.step(run, event)
  run.step, run.doing, run.retrying = event.step, "waiting for the model", false
end

function on.text(run)
  run.doing, run.retrying = "writing", false
end

function on.retry(run, event)
  local left, reason = math.ceil(event.seconds), require("agentd.result").reason(event)
  run.doing, run.retrying = ("trying again in %d:%02d: %s"):format(left / 60, left % 60, reason), true
end

on.countdown = on.retry

function on.usage(run, event)
  run.tokens = event.usage.prompt_tokens + event.usage.completion_tokens
  run.cost = type(event.cost) == "number" and event.cost or nil
end

function on.plan(run, event)
  run.plan = event --[[@as agentd.Plan]]
end

function on.report(run, event)
  run.report = event.text
end

function on.steer(run)
  run.queued = {}
end

function on.warning(run, event)
  warned = panel.shows(run.session) and event.text or nil
end

function on.tool_call(run, event)
  run.doing, run.retrying = event.tool .. " " .. event.subject, false
end

function on.tool_result(_, event, client)
  -- Not only commands change files: an edit goes to disk while its buffer is being opened.
  for _, buf in ipairs(vim.tbl_keys(client.attached_buffers)) do
    require("agentd.disk").refresh(buf)
  end
  require("agentd.language.buffers").refresh()
  require("agentd.unsaved").offer(event.unsaved or {})
end

function on.question(run, event)
  run.question = event --[[@as agentd.Question]]
  question.update()
end

function on.answer(run)
  run.question = nil
  question.update()
end

---@param run agentd.Run
local function finish(run)
  run.question = nil
  runs.remove(run)
  if not runs.all[1] then
    require("agentd.language.buffers").release()
  end
  question.update()
  corner.update()
  panel.update()
end

function on.result(run, event)
  finish(run)
  if not panel.shows(run.session) then
    require("agentd.result").show(run, event --[[@as agentd.Result]])
  end
end

local user_events = { start = "AgentdStarted", question = "AgentdQuestion", result = "AgentdFinished" }

---@param client vim.lsp.Client
---@param notification agentd.Notification
function M.handle(client, notification)
  local event = notification.event
  require("agentd.panel.session").receive(client, notification)
  if on[event.type] then
    on[event.type](runs.get(client, notification.session), event, client)
  end
  corner.update_soon()
  panel.update()
  for _, name in ipairs({ "AgentdEvent", user_events[event.type] }) do
    local data = { session = notification.session, event = event }
    vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
  end
end

---Reports whether the user has just read a message of the server's in the panel.
---@param message string
---@return boolean
function M.has_shown(message)
  local shown = message == "agentd: " .. (warned or "")
  warned = nil
  return shown
end

---Ends the runs of a server that has exited.
---@param client integer
function M.server_gone(client)
  for _, run in ipairs(runs.all) do
    if run.client == client and vim.v.exiting == vim.NIL then
      finish(run)
      require("agentd.panel.session").cut_short(run.session)
    end
  end
end

return M

-- What the panel says of the present: the bar above the conversation, and the lines after it.
local beside = require("agentd.panel.beside")
local session = require("agentd.panel.session")
local text = require("agentd.text")
local views = require("agentd.views")

local M = {}

local most_tasks = 7

local welcome = {
  { { "Ask about this workspace, or have it changed." } },
  {},
  { { "@                 ", "AgentdKey" }, { "mention a file", "AgentdFaint" } },
  { { "/                 ", "AgentdKey" }, { "give a command", "AgentdFaint" } },
  { { "<S-Tab>           ", "AgentdKey" }, { "have it propose a plan", "AgentdFaint" } },
  { { "/isolate          ", "AgentdKey" }, { "have it work in a copy", "AgentdFaint" } },
  { { ":Agentd add       ", "AgentdKey" }, { "add a file, image or selection", "AgentdFaint" } },
  { { ":Agentd auto      ", "AgentdKey" }, { "leave it alone with a task", "AgentdFaint" } },
  { { ":Agentd sessions  ", "AgentdKey" }, { "open an earlier session", "AgentdFaint" } },
  { { ":Agentd model     ", "AgentdKey" }, { "switch the model", "AgentdFaint" } },
}

local ways_to_start = {
  { { "gs  /start        ", "AgentdKey" }, { "start it", "AgentdFaint" } },
  { { "gS  /start alone  ", "AgentdKey" }, { "start it as an autonomous run", "AgentdFaint" } },
}

---@param choice { effort?: string }
---@return string? words None if it is left to the model.
local function effort_of(choice)
  return (choice.effort or "") ~= "" and "effort " .. choice.effort or nil
end

---Returns the switches that a run which is going does not have.
---@param view agentd.View
---@return string
local function pending_switches(view)
  local now = require("agentd.choice").known[view.root]
  if not (now and views.runs_here(view)) then
    return ""
  end
  local pending = {}
  for _, key in ipairs(require("agentd.switches").keys) do
    if now.switched[key] and now[key] ~= view.status[key] then
      table.insert(pending, key == "effort" and effort_of(now) or now[key])
    end
  end
  return table.concat(pending, " · ")
end

---Returns the queued messages, and what the run is doing, or else how to go on.
---@param view agentd.View
---@param width integer
---@return agentd.Line[]
local function status_lines(view, width)
  local status, lines = view.status, {}
  for _, prompt in ipairs(status.queued or {}) do
    table.insert(lines, { { "» " .. text.brief(prompt, width - 12) }, { " (queued)", "AgentdFaint" } })
  end
  local pending = pending_switches(view)
  if pending ~= "" then
    table.insert(lines, { { text.brief("next run: " .. pending, width), "AgentdFaint" } })
  end
  if status.state == "idle" and status.proposed then
    vim.list_extend(lines, ways_to_start)
  elseif status.state == "idle" then
    local last = vim.iter(view.rows):rfind(function(row)
      return row.ending ~= nil
    end)
    for _, step in ipairs(last and require("agentd.result").next_steps(last.ending) or {}) do
      table.insert(lines, { { step, "AgentdKey" } })
    end
  elseif not status.question then
    local doing = "● " .. text.join(": ", status.position, status.doing, status.retry)
    doing = status.elsewhere and doing .. " (in another editor or a terminal)" or doing
    table.insert(lines, { { text.brief(doing, 2 * width), status.retry and "AgentdWarning" or "AgentdBusy" } })
  end
  return lines
end

---Returns what follows the rows.
---@param width integer
---@return agentd.Block[]
function M.blocks(width)
  local live = {}
  ---@param lines agentd.Line[]
  local function add_status(lines)
    if lines[1] then
      table.insert(live, { kind = "status", lines = lines })
    end
  end
  local view = session.view()
  local said = session.shown.said and require("agentd.styled").lines(session.shown.said) or {}
  if view then
    local plan = views.open_plan(view)
    if plan then
      local in_full = session.shown.unfolded.plan or views.plans(view)
      local lines = require("agentd.plan").checklist(plan, in_full and math.huge or most_tasks, in_full)
      table.insert(live, { kind = "plan", lines = lines })
    end
    add_status(status_lines(view, width))
    add_status(view.status.copy and beside.copy(view.status.copy, view.status.attempt) or {})
    add_status(said)
    add_status(beside.runs(width))
    if view.status.question then
      local lines = require("agentd.card").lines(view.status.question, width, math.huge)
      table.insert(live, { kind = "question", lines = lines })
    end
  else
    local is_blank = not session.shown.id and not session.shown.said
    add_status(is_blank and welcome or said)
    add_status(beside.runs(width))
  end
  local changes = not session.run() and require("agentd.review").summary()
  if changes then
    add_status({ { { changes .. "  ", "AgentdTitle" }, { ":Agentd next, keep, revert", "AgentdKey" } } })
  end
  return live
end

---@param width integer
---@return string
function M.bar(width)
  local view = session.view()
  local run = session.run()
  local choice = run and run.status or require("agentd.choice").known[session.shown.root] or {}
  local chosen = text.join(" · ", choice.model, effort_of(choice), choice.approval)
  local waiting = ""
  if run and run.status.question then
    waiting = "waiting for you "
  elseif require("agentd.runs").waiting_aside() then
    waiting = "another run waits "
  end
  local total = view and view.totals.session or {}
  local spent = total.text or ""
  if vim.api.nvim_strwidth((" agentd %s%s %s "):format(waiting, chosen, spent)) > width then
    spent = total.money or ""
  end
  local format = "%%#AgentdTitle# agentd %%#AgentdWarning#%s%%#AgentdFaint#%s%%= %%<%s "
  return format:format(waiting, text.for_bar(chosen), text.for_bar(spent))
end

return M

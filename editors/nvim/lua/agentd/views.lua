-- What the server says there is to show of each session. docs/plugins.md describes the fields.
local M = {}

---@class agentd.Row
---@field kind string
---@field text string
---@field tone? string
---@field sign? string
---@field remark? string
---@field detail? string
---@field message? integer The number of a prompt, to go back to.
---@field about? string[] The places that came with a prompt.
---@field call? agentd.ToolCall
---@field lines? agentd.ReportLine[]
---@field ending? agentd.Ending

---@class agentd.ToolCall
---@field verb string
---@field state "running"|"done"|"failed"|"skipped"|"unfinished"
---@field path? string
---@field line? integer
---@field output? string
---@field diff? string
---@field added? integer
---@field removed? integer

---@class agentd.ReportLine
---@field text string
---@field section? string The title of the one that it begins.
---@field label? string
---@field code? boolean Its text is a command or output.
---@field status? string A task's.
---@field depth? integer

---@class agentd.Ending
---@field stop string
---@field answer string
---@field report? string As Markdown.
---@field actions string[]

---@class agentd.Question
---@field id string
---@field kind string The model's own is an "inquiry".
---@field title string
---@field reason? string
---@field path? string The file that it is about.
---@field details? string
---@field diff? boolean The details are a unified diff.
---@field choices string[]
---@field prefix? string The first words of the command to suggest, if the user may choose which are remembered.
---@field guidance? boolean It can be answered in the user's own words.

---@class agentd.Copy
---@field state "unchanged"|"unapplied"|"applied"|"conflict"|"discarded"
---@field text string
---@field path? string Its root.
---@field actions string[] What can be done with it now, the likeliest first.

---@class agentd.SessionStatus
---@field state "idle"|"running"|"waiting"
---@field title? string
---@field copy? agentd.Copy Only an isolated session has one.
---@field attempt? string Such as "attempt 2 of 3".
---@field model? string
---@field effort? string
---@field approval? string
---@field elsewhere? boolean Another process runs the session.
---@field queued? string[] What the user has sent, and the model has yet to read.
---@field doing? string
---@field position? string
---@field step? integer
---@field auto? boolean
---@field planning? boolean The run only plans.
---@field proposed? boolean A plan waits to be started.
---@field retry? string Why the model will be asked again.
---@field question? agentd.Question

---@class agentd.Total
---@field cost? number|vim.NIL
---@field money? string
---@field text? string

---@class agentd.Totals
---@field session agentd.Total
---@field run agentd.Total
---@field context? { text: string } How full the model's context is.

---@class agentd.Task
---@field title string
---@field status string
---@field depth integer
---@field remark? string
---@field check? string The command that shows it to be done.

---@class agentd.Plan
---@field goal string
---@field progress string Such as "2 of 5 tasks".
---@field current integer The index of the task in hand, from 0, or -1.
---@field tasks agentd.Task[]

---@class agentd.Patch
---@field session string
---@field snapshot? boolean
---@field from? integer
---@field rows? agentd.Row[]
---@field append? string
---@field status? agentd.SessionStatus
---@field totals? agentd.Totals
---@field plan? agentd.Plan

---@class agentd.View
---@field session string
---@field client integer The server that last sent a snapshot.
---@field root string That server's workspace.
---@field rows agentd.Row[]
---@field changed integer The first row that may differ from what the panel last drew.
---@field status agentd.SessionStatus
---@field totals agentd.Totals
---@field plan? agentd.Plan

---By session. A snapshot refills a session's table, so whoever holds that sees the present.
---@type table<string, agentd.View>
M.all = {}

---@param client vim.lsp.Client
---@param session string
local function reset(client, session)
  local view = M.all[session] or { session = session }
  view.client = client.id
  view.root = client.root_dir
  view.rows = {}
  view.changed = 1
  view.status = { state = "idle" }
  view.totals = { session = {}, run = {} }
  view.plan = nil
  M.all[session] = view
end

---Has the panel draw a row again, and those after it.
---@param view agentd.View
---@param index integer
function M.touch(view, index)
  view.changed = math.min(view.changed, index)
end

---Replaces all but the first rows, and returns those that are new. A patch that changes one row
---repeats all after it, so as many of each kind as were taken out are old.
---@param view agentd.View
---@param kept integer
---@param rows agentd.Row[]
---@return agentd.Row[]
local function replace_rows(view, kept, rows)
  local taken_out = {}
  while #view.rows > kept do
    local kind = table.remove(view.rows).kind
    taken_out[kind] = (taken_out[kind] or 0) + 1
  end
  local added = {}
  for _, row in ipairs(rows) do
    table.insert(view.rows, row)
    taken_out[row.kind] = (taken_out[row.kind] or 0) - 1
    if taken_out[row.kind] < 0 then
      table.insert(added, row)
    end
  end
  M.touch(view, kept + 1)
  return added
end

---Applies a snapshot or a patch.
---@param client vim.lsp.Client
---@param patch agentd.Patch
---@return agentd.View? view None for a patch to a session that has been forgotten.
---@return agentd.Row[] news The rows that a patch added. A snapshot is the past, and has none.
function M.apply(client, patch)
  if patch.snapshot then
    reset(client, patch.session)
  end
  local view = M.all[patch.session]
  if not view then
    return nil, {}
  end
  local added = {}
  if patch.from then
    added = replace_rows(view, patch.from, patch.rows)
  end
  if patch.append then
    local last = view.rows[#view.rows]
    last.text = last.text .. patch.append
    M.touch(view, #view.rows)
  end
  view.status = patch.status or view.status
  if view.status.elsewhere then
    view.status.question = nil -- only the process that asks can take the answer
  end
  require("agentd.copies").note(view.root, view.status.copy)
  view.totals = patch.totals or view.totals
  if patch.plan then
    view.plan = patch.plan.tasks[1] and patch.plan or nil
  end
  return view, patch.snapshot and {} or added
end

---Calls back with the view of a session, after asking the server for it if need be.
---@param client vim.lsp.Client
---@param session string? None for the newest.
---@param use fun(view: agentd.View)
function M.fetch(client, session, use)
  if M.all[session] then
    return use(M.all[session])
  end
  require("agentd.client").execute(client, "agentd.view", { session = session }, function(result)
    if M.all[result.session] then
      use(M.all[result.session])
    end
  end)
end

---Reports whether a session is making a plan, or has one that waits to be started.
---@param view agentd.View?
---@return boolean
function M.plans(view)
  return view ~= nil and (view.status.planning or view.status.proposed) == true
end

---Forgets the sessions that have no run here, but for one.
---@param wanted string?
function M.forget_all_but(wanted)
  for session, view in pairs(M.all) do
    if session ~= wanted and not M.runs_here(view) then
      M.all[session] = nil
    end
  end
end

---Reports whether one of this editor's servers is running a session.
---@param view agentd.View
---@return boolean
function M.runs_here(view)
  return view.status.state ~= "idle" and not view.status.elsewhere
end

---Returns the reasoning that is streaming now, if any.
---@param view agentd.View
---@return string?
function M.reasoning(view)
  local last = view.rows[#view.rows]
  local thinks = last and last.kind == "reasoning" and view.status.state == "running" and not view.status.retry
  return thinks and last.text or nil
end

---Reports whether a plan was proposed, and no autonomous run has reported on it since.
---@param rows agentd.Row[]
---@return boolean
local function follows_proposal(rows)
  for index = #rows, 1, -1 do
    local ending = rows[index].ending
    if ending and (ending.report or vim.list_contains(ending.actions, "start_plan")) then
      return not ending.report
    end
  end
  return false
end

---Returns the plan that is proposed or being worked on, or was when its run was cut short. Any other is in a report.
---@param view agentd.View
---@return agentd.Plan?
function M.open_plan(view)
  local last = view.rows[#view.rows]
  local cut_short = view.status.state == "idle" and last and last.ending and last.ending.stop == "interrupted"
  if view.plan and (view.status.auto or M.plans(view) or cut_short or follows_proposal(view.rows)) then
    return view.plan
  end
end

return M

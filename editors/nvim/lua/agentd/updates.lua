-- Brings the screen up to date when the view of a session changes.
local corner = require("agentd.corner")
local follow = require("agentd.panel.follow")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local question = require("agentd.question")
local runs = require("agentd.runs")
local session = require("agentd.panel.session")
local text = require("agentd.text")
local views = require("agentd.views")

local M = {}

---@param view agentd.View?
---@return string?
local function question_id(view)
  return view and view.status.question and view.status.question.id
end

---@param run agentd.View
local function finish(run)
  runs.remove(run)
  if not runs.all[1] then
    require("agentd.language.buffers").release()
  end
  question.update()
end

---Tells the user of the rows that they must not miss while the panel does not show them.
---@param run agentd.View
---@param news agentd.Row[]
local function announce(run, news)
  local is_aside = panel.leaves_aside(run)
  local whose = is_aside and ("“%s”: "):format(text.brief(run.status.title or "", 30)) or ""
  for _, row in ipairs(news) do
    -- An undo in mid-run is a rewind, which has changed the user's files.
    if row.kind == "warning" or row.kind == "undo" then
      notice.pin(whose .. text.join("\n", row.text, row.detail))
    elseif row.kind == "ending" and is_aside then
      require("agentd.result").mention(run, row)
    elseif row.kind == "ending" then
      require("agentd.result").show(run, row)
    end
  end
end

---@param client vim.lsp.Client
---@param patch agentd.Patch
function M.receive(client, patch)
  local asked = question_id(views.all[patch.session])
  local planned = views.plans(views.all[patch.session])
  local view, news = views.apply(client, patch)
  if not view then
    return
  end
  local was_running = vim.list_contains(runs.all, view)
  local is_running = views.runs_here(view)
  local has_won = patch.snapshot and not is_running and follow.is_winner(view)
  if is_running and not was_running then
    runs.add(view)
    corner.drop_advice(view.root)
    require("agentd.offer").decline(client)
    follow.beginning(client, view)
  elseif was_running and not is_running then
    finish(view)
    require("agentd.choice").refresh(view.root)
  elseif has_won then
    follow.winner(client, view)
    news = { view.rows[#view.rows] }
  end
  if view == session.view() then
    session.follow_plan(planned)
    if patch.snapshot and not is_running then
      session.forget_folds_from(#view.rows)
    end
  end
  if question_id(view) ~= asked then
    question.update()
  end
  if (was_running or is_running or has_won) and not panel.shows(view.session) then
    announce(view, news)
  end
  corner.update_soon()
  panel.update()
end

---Stops showing the sessions of a server that has exited as running. The next server tells how they ended.
---@param client integer
function M.server_gone(client)
  if vim.v.exiting ~= vim.NIL then
    return
  end
  require("agentd.panel.outbox").server_gone(client)
  runs.server_gone(client)
  for _, view in pairs(views.all) do
    if view.client == client then
      view.status = { state = "idle", queued = view.status.queued, title = view.status.title, copy = view.status.copy }
      finish(view)
    end
  end
  panel.update()
end

return M

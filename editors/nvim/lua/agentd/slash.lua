-- The commands that start with a slash. The server carries them out, and this shows what came of it.
local notice = require("agentd.notice")
local outbox = require("agentd.panel.outbox")
local panel = require("agentd.panel")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---@class agentd.Pick
---@field title string
---@field items { label: string, detail?: string, line: string }[]

---@class agentd.Outcome
---@field session string Empty for a new conversation.
---@field kind agentd.Kind
---@field switched agentd.Switches
---@field started? boolean A run has.
---@field text? string
---@field diff? string
---@field pick? agentd.Pick
---@field input? string
---@field exit? boolean

---@param client vim.lsp.Client
---@param pick agentd.Pick
---@param shown agentd.Shown
local function choose(client, pick, shown)
  vim.cmd.redraw()
  vim.ui.select(pick.items, {
    prompt = text.brief(pick.title, math.max(vim.o.columns - 2, 20)),
    kind = "agentd",
    format_item = function(item)
      local label = item.label:gsub("^%d+%. ", "") -- it would be taken for the number to type
      return text.brief(text.join(" · ", label, item.detail), math.max(vim.o.columns - 8, 20))
    end,
  }, function(item)
    if item then
      server.at(client.root_dir, function(present)
        M.run(present, shown, { prompt = item.line })
      end)
    end
  end)
end

---Takes over the session, the plan switch and the other switches as a command has left them.
---@param client vim.lsp.Client
---@param shown agentd.Shown What the command was given in.
---@param outcome agentd.Outcome
---@return agentd.Shown
local function adopt(client, shown, outcome)
  require("agentd.choice").adopt(client, outcome.switched)
  local id = outcome.session ~= "" and outcome.session or nil
  local now = shown
  if id ~= shown.id and session.is_shown(shown) then
    session.turn_to(client, id, outbox.has_message_for(shown))
    now = session.shown
  elseif id and id == session.shown.id then
    now = session.shown
  elseif id ~= shown.id then -- the user has turned elsewhere meanwhile
    now = { root = shown.root, id = id, kind = "", unfolded = {} }
  end
  if id and outcome.started and now ~= session.shown then
    session.stay_despite(id)
  end
  outbox.redirect(shown, now)
  now.kind = outcome.kind
  return now
end

---@param client vim.lsp.Client
---@param shown agentd.Shown
---@param outcome agentd.Outcome
local function show(client, shown, outcome)
  if shown == session.shown and panel.is_open() then
    shown.said = outcome.text
  elseif outcome.text and not outcome.pick then
    notice.info(outcome.text)
  end
  if outcome.diff then
    require("agentd.page").show({ name = "diff", text = outcome.diff, filetype = "diff", root = client.root_dir })
  end
  if outcome.input then
    panel.hand_back(outcome.input)
  end
  if outcome.exit then
    vim.cmd.stopinsert()
    panel.close()
  end
  panel.update()
  if outcome.pick then
    vim.schedule(function() -- the built-in picker waits for its answer
      choose(client, outcome.pick, shown)
    end)
  end
end

---@param client vim.lsp.Client
---@param shown agentd.Shown The conversation that it is given in.
---@param argument table With the command as its prompt.
---@param done? fun(outcome: agentd.Outcome)
---@param failed? fun()
function M.run(client, shown, argument, done, failed)
  argument.session = shown.id
  argument.kind = shown.kind
  server.execute(client, "agentd.slash", argument, function(outcome)
    require("agentd.disk").refresh_all(client) -- it may have gone back
    show(client, adopt(client, shown, outcome), outcome)
    if done then
      done(outcome)
    end
  end, failed)
end

return M

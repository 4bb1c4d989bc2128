-- Goes back to a message of the user's, takes that back, or forks the session there.
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---Returns what can be rewound alone.
---@return string[]
function M.parts()
  return { "files", "conversation" }
end

---@param client vim.lsp.Client
---@param result { session: string, input?: string, text?: string }
local function show(client, result)
  require("agentd.disk").refresh_all(client)
  session.turn_to(client, result.session, panel.is_open()) -- a fork goes on from the conversation there
  session.shown.said = nil
  panel.hand_back(result.input or "")
  if result.text and not panel.shows(result.session) then -- there it is a row
    notice.info(result.text)
  end
end

---@param client vim.lsp.Client
---@param name string
---@param argument table
local function execute(client, name, argument)
  server.execute(client, name, argument, function(result)
    show(client, result)
  end)
end

---Asks in which way to go back to a message. That also guards against a slip of the finger.
---@param client vim.lsp.Client
---@param id string
---@param row agentd.Row
function M.offer(client, id, row)
  local ways = {
    { label = "Files and conversation · your own changes stay", command = "agentd.rewind" },
    { label = "Only the conversation", command = "agentd.rewind", only = "conversation" },
    { label = "Only the files", command = "agentd.rewind", only = "files" },
    { label = "Fork from here · a new session; the files stay", command = "agentd.fork" },
  }
  vim.cmd.redraw()
  vim.ui.select(ways, {
    prompt = ("Go back to before “%s”"):format(text.brief(row.text, math.max(vim.o.columns - 24, 10))),
    kind = "agentd",
    format_item = function(way)
      return way.label
    end,
  }, function(way)
    if way then
      execute(client, way.command, { session = id, message = row.message, only = way.only })
    end
  end)
end

---Lets the user pick one of their messages. Their places in the list are their numbers.
---@param client vim.lsp.Client
---@param id string?
---@param use fun(id: string, row: agentd.Row)
local function pick_message(client, id, use)
  require("agentd.views").fetch(client, id, function(view)
    local rows = vim.tbl_filter(function(row)
      return row.kind == "prompt"
    end, view.rows)
    if not rows[1] then
      return notice.info("there is no message to go back to")
    end
    vim.ui.select(rows, {
      prompt = "Go back to before the message",
      kind = "agentd",
      format_item = function(row)
        return text.brief(row.text, math.max(vim.o.columns - 8, 20))
      end,
    }, function(row)
      if row then
        use(view.session, row)
      end
    end)
  end)
end

---@param client vim.lsp.Client
---@param id string? None for the newest session.
---@param words string? The number of a message, the part to rewind, or both.
function M.rewind(client, id, words)
  local message, only
  for word in (words or ""):gmatch("%S+") do
    if word:find("^%d+$") and not message then
      message = tonumber(word)
    elseif vim.list_contains(M.parts(), word) and not only then
      only = word
    else
      return notice.warn("use it as :Agentd rewind [number] [files|conversation]")
    end
  end
  if message then
    return execute(client, "agentd.rewind", { session = id, message = message, only = only })
  end
  pick_message(client, id, function(picked_in, row)
    if only then
      execute(client, "agentd.rewind", { session = picked_in, message = row.message, only = only })
    else
      M.offer(client, picked_in, row)
    end
  end)
end

---@param client vim.lsp.Client
---@param id string?
function M.redo(client, id)
  execute(client, "agentd.redo", { session = id })
end

---@param client vim.lsp.Client
---@param id string?
---@param number string? Of the message that the fork ends before.
function M.fork(client, id, number)
  if number and not number:find("^[1-9]%d*$") then
    return notice.warn("use it as :Agentd fork [number]")
  end
  server.execute(client, "agentd.fork", { session = id, message = tonumber(number) }, function(result)
    show(client, result)
    panel.open(true)
  end)
end

return M

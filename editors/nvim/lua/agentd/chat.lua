-- The commands that open the panel.
local input = require("agentd.panel.input")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local root = require("agentd.root")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---Opens the panel for a server's workspace, on the session that it last had there.
---@param client vim.lsp.Client
local function open(client)
  if session.shown.root ~= client.root_dir then
    session.new(client.root_dir)
    input.drop_context()
  end
  panel.open(true)
  require("agentd.choice").configure(client, {}, function(now)
    if now.problem then
      server.failed(client, now.problem.message)
    end
  end)
end

---Opens the panel, goes to it, or closes it if the user is in it.
---@param call agentd.Call
function M.toggle(call)
  if vim.list_contains(panel.buffers(), call.buf) then
    panel.close()
  else
    server.with(call.buf, open)
  end
end

---@param call agentd.Call
function M.new(call)
  server.with(call.buf, function(client)
    session.new(client.root_dir)
    open(client)
  end)
end

---Adds the named file, or else the selection or the buffer, to the next message.
---@param call agentd.Call
function M.add(call)
  local path = call.prompt and vim.fs.abspath((call.prompt:gsub("\\ ", " "))) or vim.api.nvim_buf_get_name(call.buf)
  if not call.prompt and not root.has_file(call.buf) then
    return notice.warn(root.no_file)
  elseif call.prompt and vim.fn.filereadable(path) == 0 then
    return notice.warn(("there is no file %q"):format(call.prompt))
  end
  server.with(call.buf, function(client)
    local shown = session.shown
    local dir = shown.id and panel.shows(shown.id) and shown.root or client.root_dir
    ---@cast dir string
    local sees = not call.prompt and dir == client.root_dir or vim.fs.relpath(dir, vim.fs.normalize(path))
    if not sees then
      return notice.warn(("%s is outside the conversation's workspace, %s"):format(path, dir))
    end
    server.at(dir, function(own)
      open(own)
      input.add(path, not call.prompt and call.buf or nil, call.span)
      panel.update()
    end)
  end)
end

---@param lead string
---@return string[]
function M.files(lead)
  return vim.fn.getcompletion(lead, "file")
end

---@param stamp string In RFC 3339, with the server's own zone.
---@return string
local function when(stamp)
  return (stamp:sub(6, 16):gsub("T", " "))
end

---Lets the user pick a stored session, and shows it.
---@param call agentd.Call
function M.sessions(call)
  server.with(call.buf, function(client)
    server.execute(client, "agentd.sessions", nil, function(stored)
      if #stored == 0 then
        return notice.info("there is no session in this workspace yet")
      end
      vim.ui.select(stored, {
        prompt = "Session",
        kind = "agentd",
        format_item = function(item)
          return ("%s  %-11s %s"):format(when(item.updated), item.state, text.brief(item.title, vim.o.columns - 34))
        end,
      }, function(picked)
        if picked then
          session.load(client, picked.id)
          panel.open(true)
        end
      end)
    end)
  end)
end

return M

-- The commands that open the panel.
local input = require("agentd.panel.input")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local root = require("agentd.root")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---Opens the panel for a workspace, on the session that it last had there. It does not wait
---for the server, since the user's next keys are meant for the box.
---@param dir string
---@param anew? boolean
local function open(dir, anew)
  if session.shown.root ~= dir then
    input.drop_context()
  end
  if anew then
    session.show(dir)
  elseif session.shown.root ~= dir then
    session.return_to(dir)
  end
  panel.open(true)
  server.at(dir, function(client)
    require("agentd.choice").ask(client, function(now)
      if now.problem then
        require("agentd.notice").warn(now.problem.message) -- a prompt would take the keys; sending makes the offer
      end
    end)
  end)
end

---Opens the panel, goes to it, or closes it if the user is in it.
---@param call agentd.Call
function M.toggle(call)
  if vim.list_contains(panel.buffers(), call.buf) then
    return panel.close()
  end
  local dir = server.workspace(call.buf)
  if dir then
    open(dir)
  end
end

---@param call agentd.Call
function M.new(call)
  local dir = server.workspace(call.buf)
  if dir then
    open(dir, true)
  end
end

---Adds the named file or image, or else the selection or the buffer, to the next message.
---@param call agentd.Call
function M.add(call)
  local path = call.prompt and vim.fs.abspath((call.prompt:gsub("\\ ", " "))) or vim.api.nvim_buf_get_name(call.buf)
  if not call.prompt and not root.has_file(call.buf) then
    return notice.warn(root.why_no_file(call.buf))
  elseif call.prompt and vim.fn.filereadable(path) == 0 then
    return notice.warn(("there is no file %q"):format(call.prompt))
  end
  local own, shown = server.workspace(call.buf), session.shown
  local dir = shown.id and panel.shows(shown.id) and shown.root or own
  if not dir then
    return
  end
  local is_outside = (call.prompt or dir ~= own) and not vim.fs.relpath(dir, vim.fs.normalize(path))
  if is_outside and not input.names_image(path) then -- a screenshot can be anywhere
    return notice.warn(("%s is outside the conversation's workspace, %s"):format(path, dir))
  end
  open(dir)
  input.add(path, not call.prompt and call.buf or nil, call.span)
  panel.update()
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
      local outcome_width = 0
      for _, item in ipairs(stored) do
        outcome_width = math.max(outcome_width, #item.outcome)
      end
      vim.ui.select(stored, {
        prompt = "Session",
        kind = "agentd",
        format_item = function(item)
          local head = ("%s  %s%s  "):format(when(item.updated), item.outcome, (" "):rep(outcome_width - #item.outcome))
          return head .. text.brief(item.title, math.max(vim.o.columns - #head - 9, 10))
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

-- Tells the user something without a hit-enter prompt, which would take their next key.
local text = require("agentd.text")

local M = {}

---@return boolean
local function notify_is_replaced()
  return not debug.getinfo(vim.notify, "S").source:find("vim[/\\]_[%w_/\\]*editor")
end

---@param message string
---@param level integer
---@param lasting? boolean It must outlive the next message.
---@param root? string It is void once a run starts in this workspace.
local function show(message, level, lasting, root)
  message = text.visible(vim.trim(message)):gsub("^agentd: ", "")
  local line = "agentd: " .. message
  if notify_is_replaced() then
    return vim.notify(line, level)
  end
  -- In other modes the command line is in use, if only by 'showmode'.
  local fits = vim.api.nvim_get_mode().mode == "n"
    and vim.o.cmdheight > 0
    and not line:find("\n")
    and vim.fn.strdisplaywidth(line) < vim.v.echospace
  if fits and not lasting then
    vim.cmd.redraw() -- or a message that is still there would scroll
    vim.notify(line, level)
  elseif #message <= 500 and #text.lines(message) <= 5 then
    require("agentd.corner").add({
      text = message,
      root = root,
      highlight = level == vim.log.levels.WARN and "DiagnosticWarn" or "NormalFloat",
    })
  else
    require("agentd.page").show({ name = "message", text = message })
  end
end

---@param message string
function M.info(message)
  show(message, vim.log.levels.INFO)
end

---Tells of a problem. Errors come this way too: an error message discards typeahead.
---@param message string
function M.warn(message)
  show(message, vim.log.levels.WARN)
end

---Warns in the middle of a run, when more messages may follow at once.
---@param message string
function M.pin(message)
  show(message, vim.log.levels.WARN, true)
end

---Says how to go on in a workspace, which holds only until a run starts there.
---@param root string
---@param message string
---@param level integer
---@param lasting? boolean It must outlive the next message.
function M.until_next_run(root, message, level, lasting)
  show(message, level, lasting, root)
end

---Drops a notification that Neovim has already scheduled. Its own word of a server's
---death is too long for the command line.
---@param pattern string
function M.mute(pattern)
  local notify = vim.notify
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.notify = function(message, ...)
    return not tostring(message):find(pattern) and notify(message, ...) or nil
  end
  vim.schedule(function()
    vim.notify = notify
  end)
end

return M

-- Text to read, in a split below the user's windows.
local text = require("agentd.text")
local window = require("agentd.window")

local M = {}

---@class agentd.Page
---@field name string A page replaces the last one of its name.
---@field text string
---@field filetype? string
---@field bar? string A heading that stays in view, in 'statusline' format: never the model's text.
---@field root? string The workspace that commands given in the page go to.
---@field focus? boolean

---@type table<string, integer>
local buffers = {}

---What is to be shown or closed once the command-line window, which allows neither, is gone.
---@type table<string, agentd.Page|false>
local postponed = {}

---@param name string
---@param page agentd.Page|false
---@return boolean
local function postpone(name, page)
  if vim.fn.getcmdwintype() == "" then
    postponed[name] = nil
    return false
  end
  postponed[name] = page
  return true
end

---@param name string
---@return integer buf
local function buffer(name)
  if not (buffers[name] and vim.api.nvim_buf_is_loaded(buffers[name])) then
    local buf = window.scratch(name, "wipe")
    vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buf, nowait = true, desc = "Close" })
    buffers[name] = buf
  end
  return buffers[name]
end

---@param page agentd.Page
function M.show(page)
  if postpone(page.name, page) then
    return
  end
  local buf = buffer(page.name)
  window.fill(buf, 0, text.lines(page.text))
  vim.b[buf].agentd_root = page.root

  local win = vim.fn.bufwinid(buf)
  if win == -1 then
    local opened, result =
      pcall(vim.api.nvim_open_win, buf, false, { split = "below", win = -1, height = 2, style = "minimal" })
    if not opened then
      return require("agentd.corner").add({
        text = ("no room to show the %s: %s"):format(page.name, result),
        highlight = "DiagnosticWarn",
      })
    end
    win = result
  end
  vim.bo[buf].filetype = page.filetype or ""
  -- Nothing may be hidden from someone who is about to approve it.
  window.set(win, {
    wrap = true,
    linebreak = true,
    foldenable = false,
    conceallevel = 0,
    winfixheight = true,
    winbar = page.bar or "",
  })
  local most, bar = math.max(math.floor(vim.o.lines / 2), 3), page.bar and 1 or 0
  local needed = vim.api.nvim_win_text_height(win, { max_height = most + 1 }).all + bar
  vim.api.nvim_win_set_height(win, math.min(needed, most))
  if page.bar then
    vim.wo[win][0].winbar = page.bar .. "%=%{line('w$') < line('$') ? ' more below ↓' : ''}"
  end
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ lnum = 1, col = 0, topline = 1 })
  end)
  require("agentd.corner").update() -- it moves out of the way
  if page.focus then
    vim.api.nvim_set_current_win(win)
  end
end

---Returns the buffer of a page that is in view.
---@param name string
---@return integer?
function M.buffer(name)
  return window.of(buffers[name]) and buffers[name]
end

---@param name string
function M.close(name)
  if not postpone(name, false) and buffers[name] and vim.api.nvim_buf_is_valid(buffers[name]) then
    vim.api.nvim_buf_delete(buffers[name], { force = true })
  end
end

vim.api.nvim_create_autocmd("CmdwinLeave", {
  group = vim.api.nvim_create_augroup("agentd.page", {}),
  callback = vim.schedule_wrap(function()
    for name, page in pairs(vim.deepcopy(postponed)) do
      if page then
        M.show(page)
      else
        M.close(name)
      end
    end
  end),
})

return M

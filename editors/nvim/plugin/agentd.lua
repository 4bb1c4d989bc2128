-- This runs at every start of Neovim, so it loads nothing until it is needed.
if vim.g.loaded_agentd then
  return
end
vim.g.loaded_agentd = true

if vim.fn.has("nvim-0.12") == 0 then
  vim.notify("agentd: the plugin needs Neovim 0.12 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Agentd", function(call)
  require("agentd.command").run(call)
end, {
  desc = "Work with the coding agent",
  nargs = "*",
  range = true,
  complete = function(lead, line, column)
    return require("agentd.command").complete(lead, line:sub(1, column))
  end,
})

for name in ("ask auto plan isolate attempts reply steer fix explain test run add keep revert"):gmatch("%S+") do
  vim.api.nvim_set_keymap(
    "x",
    "<Plug>(agentd-" .. name .. ")",
    ":Agentd " .. name .. "<CR>",
    { noremap = true, silent = true }
  )
end
local names = [[ask auto reply steer fix explain test run add answer answer-1 answer-2 answer-3 answer-4 answer-5
  plan start start-alone rewind redo fork isolate attempts runs apply resolve discard diff-copy
  stop resume status transcript undo save chat new sessions model effort approval setup
  review next previous diff keep keep-file keep-all revert revert-file revert-all]]
for name in names:gmatch("%S+") do
  local command = "<Cmd>Agentd " .. name:gsub("-", " ") .. "<CR>"
  vim.api.nvim_set_keymap("n", "<Plug>(agentd-" .. name .. ")", command, { noremap = true })
end

---@param buf integer
local function attach_soon(buf)
  vim.schedule(function()
    require("agentd.client").attach(buf)
  end)
end

local group = vim.api.nvim_create_augroup("agentd", {})

-- vim.lsp.enable() waits for FileType, which a file of no known type never has.
vim.api.nvim_create_autocmd({ "BufReadPre", "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  group = group,
  callback = function(event)
    require("agentd.disk").observe(event)
    attach_soon(event.buf)
  end,
})

-- Neovim does not tell a server that a buffer has another name.
vim.api.nvim_create_autocmd("BufFilePre", {
  group = group,
  callback = function(event)
    if package.loaded["agentd.client"] then
      require("agentd.client").detach(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd({ "FocusGained", "FocusLost", "VimResume", "VimSuspend" }, {
  group = group,
  callback = function(event)
    require("agentd.focus").set(event.event == "FocusGained" or event.event == "VimResume")
  end,
})

-- A plugin manager may load this late.
for _, buf in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) ~= "" then
    attach_soon(buf)
  end
end

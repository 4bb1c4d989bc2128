-- What lazy.nvim does for { url = …, opts = {} }: it clones the repository, loads its plugin
-- files in place of Neovim, and calls setup.
local dir = vim.fn.stdpath("data") .. "/lazy/agentd"
assert(vim.system({ "git", "clone", "--filter=blob:none", vim.env.URL, dir }):wait().code == 0, "git clone failed")
vim.loader.enable()
vim.go.loadplugins = false
vim.opt.runtimepath = { dir, vim.env.VIMRUNTIME }
for _, file in ipairs(vim.fn.glob(dir .. "/plugin/**/*.lua", false, true)) do
  vim.cmd.source(file)
end
require("agentd").setup({})

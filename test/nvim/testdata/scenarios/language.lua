-- The user's side of each test in language_test.go.
local user = ...

local M = {}

function M.TestGopls()
  local buf = vim.api.nvim_get_current_buf()
  user.await("gopls", function()
    return #vim.diagnostic.get(buf) == 1
  end)
  user.press(":Agentd ask go<CR>")
  user.see("agentd: done")
  -- The file that gopls had to be shown is gone again.
  user.equal(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs()), { buf })
  user.equal(#vim.fn.getbufinfo({ buflisted = 1 }), 1)

  -- The rename has changed two files, and each line of its diff leads to its own.
  user.press(":Agentd chat<CR>")
  user.see("grand +2 -2\n  main.go:\n  -var")
  user.press("<Esc><C-w>k?+func grand<CR>gf")
  user.equal({ vim.fn.expand("%:t"), vim.fn.line(".") }, { "total.go", 3 })
end

return M

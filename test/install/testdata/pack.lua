vim.pack.add({ vim.env.URL }, { confirm = false })

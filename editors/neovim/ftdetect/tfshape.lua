vim.filetype.add({
  extension = {
    -- Neovim takes a `.tf` file that is empty, or has only `//` comments, for a TinyFugue script.
    tf = "terraform",
    tofu = "terraform",
    tftpl = "terraform-template",
  },
  pattern = {
    [".*%.tftest%.hcl"] = "terraform",
    [".*%.tofutest%.hcl"] = "terraform",
    [".*%.tfmock%.hcl"] = "terraform",
    [".*%.tfquery%.hcl"] = "terraform",
    [".*%.tfcomponent%.hcl"] = "terraform",
    [".*%.tfstack%.hcl"] = "terraform",
    [".*%.tfdeploy%.hcl"] = "terraform",
  },
})

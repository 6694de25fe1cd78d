Set-StrictMode -Version 3.0

# What Connect-Farm chose. Without it, each request follows the environment.
$script:Connection = $null

foreach ($file in Get-ChildItem -LiteralPath "$PSScriptRoot/Private", "$PSScriptRoot/Public" -Filter *.ps1) {
    . $file.FullName
}

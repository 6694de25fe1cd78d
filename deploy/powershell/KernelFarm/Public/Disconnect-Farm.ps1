function Disconnect-Farm {
    <#
    .SYNOPSIS
    Forgets what Connect-Farm chose.
    .DESCRIPTION
    Later cmdlets follow the environment variables again.
    .EXAMPLE
    Disconnect-Farm
    #>
    [CmdletBinding()]
    param()
    $script:Connection = $null
}

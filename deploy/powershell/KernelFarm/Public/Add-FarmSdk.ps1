function Add-FarmSdk {
    <#
    .SYNOPSIS
    Stores an SDK on the coordinator.
    .DESCRIPTION
    Computes the archives' checksums and uploads them. The SDK is in no environment until
    Push-FarmSdk or a rollout. A version's content never changes: adding the same again is harmless,
    and anything else is an error.
    .EXAMPLE
    Add-FarmSdk hiprt 2.0.2 -Platform windows-amd64 -Path ./hiprt.zip
    .EXAMPLE
    Get-ChildItem ./hip/*.deb | Add-FarmSdk hip 5.7.31921 -Platform linux-amd64 -Root usr
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Sdk')]
    param(
        # The SDK's name, such as hip or cuda12.
        [Parameter(Mandatory, Position = 0)] [string] $Name,

        # Its version.
        [Parameter(Mandatory, Position = 1)] [string] $Version,

        # The workers that it is for, such as linux-amd64.
        [Parameter(Mandatory)] [string] $Platform,

        # Its archives, in the order of unpacking: files, wildcards or http(s) URLs.
        [Parameter(Mandatory, Position = 2, ValueFromPipeline)] [Alias('Archives', 'File', 'Url')] [string[]] $Path,

        # The SDK's root inside the unpacked archives.
        [ValidateNotNullOrEmpty()] [string] $Root,

        # Links to make after unpacking, each with its target.
        [Collections.IDictionary] $Links,

        # Variables for the build's environment.
        [Collections.IDictionary] $Env,

        # Variables for CMake.
        [Collections.IDictionary] $Cmake,

        # The installed folder's name, for projects that expect one.
        [ValidateNotNullOrEmpty()] [string] $Folder,

        # Other versions that its compiler may report.
        [string[]] $Aliases,

        # Further fields as the API spells them, such as @{ installer = @{ fills = 'C:/ROCm/5.7' } }.
        [hashtable] $Field = @{}
    )
    begin { $given = [Collections.Generic.List[string]]::new() }
    process { $given.AddRange($Path) }
    end {
        try {
            if (-not $given.Count) { throw (New-FarmError 'invalid-input' "No archive was given for $Name $Version") }
            $sources = foreach ($each in $given) { $each -match '^https?://' ? [uri] $each : (Resolve-FarmFile $each) }
            if (-not $PSCmdlet.ShouldProcess("$Name $Version for $Platform", 'Add an SDK')) { return }
            $sdk = $Field + (ConvertTo-FarmFields $PSBoundParameters Name, Version, Platform, Root, Links, Env, Cmake, Folder, Aliases)
            $sdk.archives = @(foreach ($source in $sources) { Send-FarmArchive $source })
            (Send-FarmRequest POST sdks $sdk).Dispose()
            Get-FarmSdk $Name $Version -ErrorAction Stop | Where-Object Platform -EQ $Platform
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}

# An error record whose id is the API's error code, such as not-found.
function New-FarmError([string] $Code, [string] $Message, [string] $Hint, $Target) {
    $category = switch ($Code) {
        'invalid-input' { 'InvalidArgument' }
        'not-found' { 'ObjectNotFound' }
        'conflict' { 'InvalidOperation' }
        'unauthorized' { 'AuthenticationError' }
        'forbidden' { 'PermissionDenied' }
        'too-large' { 'LimitsExceeded' }
        'too-many-requests' { 'ResourceBusy' }
        'unreachable' { 'ConnectionError' }
        'timed-out' { 'OperationTimeout' }
        'corrupt' { 'InvalidData' }
        default { 'NotSpecified' }
    }
    $text = $Hint ? "$($Message.TrimEnd('.')). Hint: $Hint" : $Message
    [Management.Automation.ErrorRecord]::new([Exception]::new($text), $Code, $category, $Target)
}

# The error that a refusal's body states. A proxy's refusal has only its status.
function ConvertTo-FarmError([int] $Status, [string] $Body, [string] $Url) {
    try {
        $refusal = (ConvertFrom-FarmJson $Body).Error
        New-FarmError $refusal.Code $refusal.Message $refusal.Hint $Url
    } catch {
        New-FarmError 'unreachable' "$Url answered with HTTP status $Status" 'check that it is a coordinator' $Url
    }
}

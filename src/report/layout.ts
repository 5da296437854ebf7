export const REPORT_FILE = "report.html";
